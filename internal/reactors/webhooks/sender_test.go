package webhooks

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"linklog/avro"
	"linklog/commands"
	"linklog/events"
	"linklog/internal/core/problem"
	"linklog/internal/core/webhook"
	"linklog/internal/testing/memory"
)

const clicked = string(events.LinkClicked)

func TestEachAccountGetsItsOwnTimeWithTheLinkAsItWas(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.click("a", "a", 1) // before any webhook
		memory.Pass(time.Second)
		a, b, all := r.add("a.test", "a", "link"), r.add("b.test", "b", "link"), r.add("all.test", "", "link.edited", "account")
		clicksOfA, clicksOfB := r.add("ca.test", "a", clicked), r.add("cb.test", "b", clicked)
		r.node.stop() // so that all of it is read afterwards
		r.retitle("a", "one")
		r.Append(events.Event{Stream: link("a"), Version: 2, Data: events.LinkDeleted{}}) // which is void
		memory.Pass(time.Second)
		r.click("a", "a", 1)
		r.appendClick(events.Click{Stream: link("a"), AccountID: "a", UserAgent: "curl/8"})
		memory.Pass(time.Second)
		r.Write(link("a"), events.LinkTransferred{AccountID: "b", FormerAccountID: "a"})
		r.retitle("a", "two")
		r.Write(events.AccountStream("a"), events.AccountEdited{})
		r.click("a", "b", 1)
		r.start()
		memory.Pass(time.Second)

		r.want("the former owner", a.got(), []string{"link.edited one", "link.transferred one"})
		r.want("the new owner", b.got(), []string{"link.transferred one", "link.edited two"})
		r.want("the instance", all.got(), []string{"link.edited one", "link.edited two", "account.edited"})
		for to, want := range map[*receiver]string{clicksOfA: "[{2 one}]", clicksOfB: "[{3 two}]"} {
			if got := to.drain(); len(got) != 1 || fmt.Sprint(got[0].Data.Clicks) != want {
				t.Errorf("got %+v, want %s", got, want)
			}
		}
	})
}

func TestAReceiverThatFailsAndHangsLosesNothingAndDelaysNobody(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		healthy := r.add("healthy.test", "a", clicked)
		var sick []*receiver
		for i := range catchUpReads + 2 {
			sick = append(sick, r.add(fmt.Sprint("sick", i, ".test"), "a", clicked))
		}
		var all []string
		for _, fault := range []http.HandlerFunc{nil, hang, answer(http.StatusBadGateway), hang, nil} {
			for _, to := range sick {
				to.fail(fault)
			}
			for range 3 {
				next := r.click("a", "a", 41)
				memory.Pass(time.Second)
				r.want("the healthy one, a second later", healthy.got(), next)
				all = append(all, next...)
				memory.Pass(6 * time.Second)
			}
		}
		memory.Pass(2 * time.Minute)
		for _, to := range sick {
			r.want("one that came back", to.got(), all)
		}
		r.clicks.reads.Store(0)
		if memory.Pass(10 * time.Second); r.clicks.reads.Load() > 2*21 {
			t.Errorf("%d reads in 10 idle seconds are more than one reader for each partition makes", r.clicks.reads.Load())
		}
	})
}

func TestOnlyAReceiverThatKeepsFailingHasTheLogReadAgain(t *testing.T) {
	for outage, wantsReads := range map[time.Duration]bool{500 * time.Millisecond: false, time.Minute: true} {
		inRig(t, func(t *testing.T, r *rig) {
			to := r.add("a.test", "a", "link.clicked")
			memory.Pass(5 * time.Second)
			r.clicks.ownReads.Store(0)
			to.fail(answer(http.StatusServiceUnavailable))
			want := r.click("a", "a", 3*maxClicks)
			memory.Pass(outage)
			to.fail(nil)
			memory.Pass(3 * time.Minute)
			if len(to.attempts) == 0 || to.attempts[0].taken {
				t.Fatal("no attempt has failed")
			}
			r.want("the clicks", to.got(), want)
			if reads := r.clicks.ownReads.Load(); (reads > 0) != wantsReads {
				t.Errorf("an outage of %s caused %d reads", outage, reads)
			}
		})
	}
}

func TestASlowReceiverLeavesTheSharedReaderAndCatchesUp(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		slow := r.add("slow.test", "a", clicked)
		memory.Pass(time.Second)
		slow.fail(func(http.ResponseWriter, *http.Request) { time.Sleep(10 * time.Second) })
		all := r.click("a", "a", 1)
		memory.Pass(time.Second)
		slow.drain()
		slow.fail(nil)
		rest := r.click("a", "a", 2*maxQueueBytes/700)
		memory.Pass(3 * time.Second)
		if _, progress := r.state(slow); progress.Clicks.Positions[link("a").Partition(2)].Next != 0 {
			t.Errorf("with %v under way, the position is %+v", all, progress.Clicks)
		}
		memory.Pass(10 * time.Second)
		r.want("the rest", slow.got(), rest)
	})
}

func TestRetriesDoubleWithOneIDUntilAPauseThatLosesNothing(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		to := r.add("down.test", "a", clicked)
		to.fail(answer(http.StatusInternalServerError))
		all := r.click("a", "a", 2)
		memory.Pass(time.Second / 2)
		all = append(all, r.click("a", "a", 20)...)
		memory.Pass(5 * time.Minute)
		attempts := to.drain()
		if n := len(attempts); n < 8 || n > 10 || attempts[n-1].at.Sub(attempts[n-2].at) < time.Minute {
			t.Fatalf("%d attempts in 5 minutes", n)
		}
		if slices.ContainsFunc(attempts, func(a received) bool { return a.header.Get("webhook-id") != attempts[0].header.Get("webhook-id") }) {
			t.Error("a retry had another id")
		}
		for _, step := range []struct {
			after time.Duration
			want  webhook.Status
		}{{25 * time.Hour, webhook.Failing}, {48 * time.Hour, webhook.Paused}} {
			r.node.stop()
			memory.Pass(step.after)
			r.start()
			memory.Pass(3 * time.Second)
			hook, progress := r.state(to)
			last := progress.Deliveries[0]
			if status := webhook.StatusOf(hook, progress); status != step.want || last.Status != 500 || time.Until(last.RetryAt) > 67*time.Minute {
				t.Fatalf("it is %s, after %+v", status, last)
			}
		}
		to.fail(nil)
		all = append(all, r.click("a", "a", 3)...)
		memory.Pass(time.Minute)
		r.want("while paused", to.got(), nil)
		r.edit(to, commands.EditWebhook{Paused: commands.To(false)})
		memory.Pass(2 * time.Second)
		r.want("once resumed", to.got(), all)
		if hook, progress := r.state(to); webhook.StatusOf(hook, progress) != webhook.Active || hook.PauseReason != "" {
			t.Errorf("it is %+v, with %+v", hook, progress)
		}
	})
}

func TestAnotherNodeTakesOverWithinFiveSecondsAndRepeatsLittle(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		to, down := r.add("up.test", "a", clicked), r.add("down.test", "a", clicked)
		down.fail(answer(http.StatusBadGateway))
		memory.Pass(time.Second)
		first := r.node
		r.start()
		saved := r.click("a", "a", 5)
		memory.Pass(2*saveInterval + time.Millisecond)
		r.want("with two nodes", to.got(), saved)
		unsaved := r.click("a", "a", 5)
		memory.Pass(time.Millisecond)
		r.want("just before the kill", to.got(), unsaved)
		first.kill()
		down.fail(nil)
		later := r.click("a", "a", 5)
		memory.Pass(5*time.Second - time.Millisecond)
		r.want("after the kill", to.got(), slices.Concat(unsaved, later))
		r.want("the one that was behind", down.got(), slices.Concat(saved, unsaved, later))

		r.node.stop()
		r.start()
		memory.Pass(time.Minute)
		r.want("after a clean stop", append(to.got(), down.got()...), nil)
	})
}

func TestALostPositionResumesFromTheWebhooksCreation(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.click("a", "a", 3)
		memory.Pass(time.Second)
		to := r.add("a.test", "a", clicked)
		all := r.click("a", "a", 3)
		memory.Pass(time.Minute)
		r.want("at first", to.got(), all)
		r.node.stop()
		r.registers = memory.NewRegisters()
		r.start()
		memory.Pass(time.Second)
		r.want("after the loss", to.got(), all)
	})
}

func TestARedeliveryStartsAtItsTimeAndSkipsNothingThatIsDue(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		rewind := func(to *receiver, from time.Time) {
			_, err := r.node.commands.RewindWebhook(t.Context(), admin, to.id, &from)
			r.check(err)
			memory.Pass(time.Second)
		}
		r.click("a", "a", 3000)
		memory.Pass(2 * time.Hour)
		from, older := time.Now(), r.click("a", "a", 2)
		memory.Pass(time.Minute)
		to := r.add("a.test", "a", clicked)
		newer := r.click("a", "a", 2)
		memory.Pass(time.Second)
		r.want("at first", to.got(), newer)
		rewind(to, from)
		r.want("from before it was made", to.got(), slices.Concat(older, newer))

		r.edit(to, commands.EditWebhook{Paused: commands.To(true)})
		memory.Pass(time.Second)
		due := r.click("a", "a", 2)
		memory.Pass(time.Minute)
		rewind(to, time.Now())
		r.edit(to, commands.EditWebhook{Paused: commands.To(false)})
		memory.Pass(time.Second)
		r.want("from a later time than is due", to.got(), due)
	})
}

func TestARedeliveryIsNotMisledByClicksThatCameLate(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		spooled := time.Now()
		memory.Pass(3 * time.Hour)
		from, want := time.Now(), r.click("a", "a", 2)
		for range 3000 {
			r.appendClick(events.Click{Stream: link("a"), AccountID: "a", UserAgent: person, Time: spooled})
		}
		memory.Pass(time.Minute)
		placed := r.add("placed.test", "a", clicked)
		memory.Pass(time.Second)
		fresh := r.add("fresh.test", "a", clicked)
		for _, to := range []*receiver{fresh, placed} {
			_, err := r.node.commands.RewindWebhook(t.Context(), admin, to.id, &from)
			r.check(err)
		}
		memory.Pass(time.Second)
		r.want("with a position", placed.got(), want)
		r.want("with none yet", fresh.got(), want)
	})
}

func TestAFullNodeQueuesALittleForEachFollower(t *testing.T) {
	for _, c := range []struct {
		source     source
		size, want int
	}{{eventSource{}, minQueueBytes, 1}, {eventSource{}, minQueueBytes / 8, 8}, {clickSource{}, minQueueBytes, maxClicks}} {
		f := &follower{shift: &shift{endpoint: new(endpoint)}, consumer: &consumer{term: new(term), source: c.source}, working: true}
		f.consumer.term.queuedBytes.Store(maxNodeBytes)
		for offset := range events.Offset(2 * maxClicks) {
			f.enqueue(&item{offset: offset, size: c.size})
		}
		if len(f.queue) != c.want {
			t.Errorf("%T: %d items are queued", c.source, len(f.queue))
		}
	}
}

func TestClicksThatWereTrimmedAreReportedAsAGap(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.click("a", "a", 1)
		r.clicks.trim()
		to := r.add("a.test", "a", clicked)
		to.fail(answer(http.StatusGone))
		r.click("a", "a", 3)
		memory.Pass(2 * time.Second)
		if hook, progress := r.state(to); !strings.Contains(hook.PauseReason, "410") || progress.Gap != nil {
			t.Fatalf("it is %+v, with %+v", hook, progress)
		}
		r.clicks.trim()
		quiet := 1 - link("a").Partition(2) // which Kafka may keep for longer
		r.check(r.clicks.Append(t.Context(), events.Record{Position: events.Position{Partition: quiet}, Value: avro.AppendClick(nil, &events.Click{Stream: link("b"), Time: time.Now().Add(-time.Hour)})}))
		to.fail(nil)
		at, kept := time.Now(), r.click("a", "a", 2)
		memory.Pass(time.Second)
		r.edit(to, commands.EditWebhook{Paused: commands.To(false)})
		memory.Pass(2 * time.Second)
		r.want("what the log holds", to.got(), kept)
		if _, progress := r.state(to); progress.Gap == nil || !progress.Gap.Before.Equal(at) || r.node.Counters.Gaps.Load() != 1 {
			t.Errorf("the gap is %+v", progress.Gap)
		}
	})
}

func TestAPauseCountsOnceThoughSeveralPartitionsFail(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		to := r.add("a.test", "a", "link", clicked)
		to.fail(func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(time.Second)
			w.WriteHeader(http.StatusGone)
		})
		r.retitle("a", "one")
		r.click("a", "a", 1)
		memory.Pass(time.Minute)
		if attempts, pauses := len(to.drain()), r.node.Counters.Pauses.Load(); attempts != 2 || pauses != 1 {
			t.Errorf("%d attempts made %d pauses", attempts, pauses)
		}
	})
}

func TestADisabledAccountsWebhooksWait(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		to := r.add("a.test", "a", clicked)
		r.Write(events.AccountStream("a"), events.AccountEdited{AccountSettings: events.AccountSettings{Disabled: true}})
		memory.Pass(time.Second)
		all := r.click("a", "a", 2)
		memory.Pass(time.Minute)
		r.want("while it is disabled", to.got(), nil)
		r.Write(events.AccountStream("a"), events.AccountEdited{})
		memory.Pass(time.Second)
		r.want("afterwards", to.got(), all)
	})
}

func TestATypeThatIsAddedCountsFromItsEdit(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		to := r.add("a.test", "a", "link.deleted")
		r.retitle("a", "before")
		memory.Pass(time.Second)
		r.edit(to, commands.EditWebhook{Events: commands.To([]string{"link"})})
		r.retitle("a", "after")
		memory.Pass(time.Second)
		r.want("the events", slices.Compact(to.got()), []string{"link.edited after"})
	})
}

func TestTheClickLogIsReadOnlyWhileAWebhookWantsClicks(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		wantUnread := func(when string) {
			memory.Pass(2 * time.Second)
			r.clicks.reads.Store(0)
			r.click("a", "a", 1)
			if memory.Pass(time.Minute); r.clicks.reads.Load() > 0 {
				t.Errorf("%s, it was read %d times", when, r.clicks.reads.Load())
			}
		}
		r.node.isCutOff.Store(true)
		if wantUnread("with no webhook"); r.node.Counters.Errors.Load() > 0 {
			t.Error("with no webhook, the registers were used")
		}
		r.node.isCutOff.Store(false)
		r.add("events.test", "", "link")
		wantUnread("with one for events")
		to := r.add("clicks.test", "", clicked)
		memory.Pass(time.Second)
		r.check(r.node.commands.DeleteWebhook(t.Context(), admin, to.id))
		wantUnread("once that for clicks is deleted")
	})
}

func TestAnIdleWebhookDoesNotReadEachAppendOfOthersClicks(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		to := r.add("a.test", "a", clicked)
		memory.Pass(5 * time.Second)
		r.clicks.reads.Store(0)
		const appends = 100
		for range appends {
			r.click("a", "b", 1)
			memory.Pass(10 * time.Millisecond)
		}
		if reads := r.clicks.reads.Load(); reads > appends/4 { // the log in memory gives only a few records a read
			t.Errorf("%d appends caused %d reads", appends, reads)
		}
		own := r.click("a", "a", 1)
		memory.Pass(time.Second)
		r.want("its own", to.got(), own)
	})
}

func TestOnlyPublicAndAllowedAddressesAreDialled(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		for _, host := range []string{"10.2.0.1", "127.0.0.1:81", "0x7f.1", "2130706433", "[::1]", "[::ffff:10.2.0.1]", "[fd00::1]", "LOCALHOST.", "a.localhost"} {
			if _, err := r.node.commands.CreateWebhook(t.Context(), admin, commands.CreateWebhook{URL: "http://" + host}); !problem.Is(err, problem.Invalid) {
				t.Errorf("%s: %v", host, err)
			}
		}
		private, moved := r.add("private.test", "a", "link"), r.add("10.1.0.1", "a", "link")
		moved.fail(func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "http://10.1.0.2/", http.StatusTemporaryRedirect)
		})
		r.retitle("a", "one")
		memory.Pass(2 * time.Second)
		for to, want := range map[*receiver]string{private: "no public address", moved: "redirects are not followed"} {
			if _, progress := r.state(to); !strings.Contains(progress.Deliveries[0].Error, want) {
				t.Errorf("got %+v, want %q", progress.Deliveries[0], want)
			}
		}
		for address := range r.dialled.Range {
			if address != "10.1.0.1:80" {
				t.Errorf("%s was dialled", address)
			}
		}
	})
}

func TestASlowHugeOrEndlessAnswerCostsABoundedTime(t *testing.T) {
	endless := func(chunk int, pause time.Duration) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			for err := error(nil); err == nil; time.Sleep(pause) {
				_, _ = w.Write(make([]byte, chunk))
				err = http.NewResponseController(w).Flush()
			}
		}
	}
	upgrade := func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer func() { _ = conn.Close() }()
		_ = conn.SetDeadline(time.Now().Add(time.Minute / 2))
		_, _ = io.WriteString(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n")
		_, _ = io.Copy(io.Discard, conn)
	}
	for name, c := range map[string]struct {
		fault     http.HandlerFunc
		within    time.Duration
		delivered bool
	}{
		"none":          {hang, answerTimeout, false},
		"a fast body":   {endless(1<<20, 0), 0, true},
		"a slow body":   {endless(1, 100*time.Millisecond), bodyTimeout, true},
		"an upgrade":    {upgrade, 0, false},
		"a huge header": {func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("X", strings.Repeat("x", 1<<20)) }, 0, false},
	} {
		inRig(t, func(t *testing.T, r *rig) {
			to := r.add("a.test", "a", "link")
			to.fail(c.fault)
			_, err := r.node.commands.TestWebhook(t.Context(), admin, to.id)
			r.check(err)
			memory.Pass(c.within + time.Millisecond)
			if delivered, failed := r.node.Counters.Delivered.Load(), r.node.Counters.Failed.Load(); delivered+failed != 1 || (delivered == 1) != c.delivered {
				t.Errorf("%s: %d delivered and %d failed", name, delivered, failed)
			}
		})
	}
}

func TestAFormerSecretSignsUntilItsOverlapEnds(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		to := r.add("a.test", "a", clicked)
		for _, step := range []struct {
			overlaps   []int
			after      time.Duration
			signatures int
		}{{nil, 0, 1}, {[]int{60}, 0, 2}, {[]int{600}, 0, 3}, {nil, time.Minute, 2}, {[]int{600, 0}, 0, 1}} {
			for _, seconds := range step.overlaps {
				_, err := r.node.commands.RotateWebhook(t.Context(), admin, to.id, seconds)
				r.check(err)
			}
			memory.Pass(step.after + time.Second)
			r.click("a", "a", 1)
			memory.Pass(time.Second)
			if got := strings.Fields(to.drain()[0].header.Get("webhook-signature")); len(slices.Compact(got)) != step.signatures {
				t.Errorf("%+v: signed with %v", step, got)
			}
		}
	})
}

func TestABusyWebhooksLogKeepsItsLastTest(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		to := r.add("a.test", "a", "link")
		_, err := r.node.commands.TestWebhook(t.Context(), admin, to.id)
		r.check(err)
		memory.Pass(time.Second)
		for range 2 * keptDeliveries {
			r.retitle("a", "again")
		}
		memory.Pass(2 * saveInterval)
		if _, progress := r.state(to); len(progress.Deliveries) != keptDeliveries || progress.Deliveries[keptDeliveries-1].Type != testType {
			t.Errorf("it has %+v", progress.Deliveries)
		}
	})
}
