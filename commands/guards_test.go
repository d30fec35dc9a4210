package commands_test

import (
	"bytes"
	"context"
	"fmt"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"linklog/commands"
	"linklog/events"
	"linklog/internal/platform/ratelimit"
	"linklog/internal/testing/memory"
)

// admitCrowd sends 64 visitors to the nodes at once, each of whom must get a verdict, and counts those who get through.
func admitCrowd(t *testing.T, link *events.Link, nodes ...*node) int64 {
	var admitted atomic.Int64
	var visitors sync.WaitGroup
	for i := range 64 {
		visitors.Go(func() {
			if ok, err := nodes[i%len(nodes)].AdmitVisit(t.Context(), link); err != nil {
				t.Error(err)
			} else if ok {
				admitted.Add(1)
			}
		})
	}
	visitors.Wait()
	return admitted.Load()
}

func TestNodesThatRaceAdmitExactlyTheLimitAndARaisedOneAdmitsTheRest(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		r.foundAtLevel2()
		nodes := []*node{r.startNode(), r.startNode()}
		for limit, want := range []int64{0, 5, 5} {
			link := &events.Link{Key: "once", LinkSettings: events.LinkSettings{MaxVisits: 5 * limit}}
			if admitted := admitCrowd(t, link, nodes...); admitted != want {
				t.Errorf("a limit of %d admitted %d more, want %d", link.MaxVisits, admitted, want)
			}
		}
	})
}

func TestACrowdBeyondTheLimitDoesNotWaitForSlowStores(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		r.foundAtLevel2()
		n, link := r.startNode(), &events.Link{Key: "once", LinkSettings: events.LinkSettings{MaxVisits: 5}}
		n.Route(memory.Slow(400*time.Millisecond), memory.Bounds, memory.ReadRows, memory.Append)
		if admitted := admitCrowd(t, link, n); admitted != 5 {
			t.Errorf("%d were admitted", admitted)
		}
		n.Cut(memory.Bounds, memory.ReadRows, memory.Append)
		if admitted := admitCrowd(t, link, n); admitted != 0 {
			t.Errorf("%d more were admitted while the stores were down", admitted)
		}
	})
}

func TestAVisitorWhoWaitsInVainIsCountedAsAFailedCommand(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		r.foundAtLevel2()
		var failed, counted atomic.Int64
		n := r.startNode(func(c *commands.Config) {
			c.Ended = func(_ context.Context, _ events.Type, err error) {
				if err != nil {
					counted.Add(1)
				}
			}
		})
		n.Route(memory.Slow(time.Second), memory.Append)
		var visitors sync.WaitGroup
		for range 20 {
			visitors.Go(func() {
				if _, err := n.AdmitVisit(t.Context(), &events.Link{Key: "once", LinkSettings: events.LinkSettings{MaxVisits: 20}}); err != nil {
					failed.Add(1)
				}
			})
		}
		if visitors.Wait(); failed.Load() == 0 || counted.Load() != failed.Load() {
			t.Errorf("%d failed, and %d were counted", failed.Load(), counted.Load())
		}
	})
}

func TestWithNoVerdictNoVisitIsAdmitted(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		r.foundAtLevel2()
		n := r.startNode()
		n.Cut(memory.Append)
		if admitted, err := n.AdmitVisit(t.Context(), &events.Link{Key: "once", LinkSettings: events.LinkSettings{MaxVisits: 1}}); admitted || err == nil {
			t.Errorf("got %v, %v", admitted, err)
		}
	})
}

func TestARetryIsCheckedAgainstTheVerifierAndTheClaimHidesThePassword(t *testing.T) {
	var claims []events.Hash
	for _, secret := range []string{"open sesame", "another"} {
		inBubble(t, func(t *testing.T, r *rig) {
			r.foundAtLevel2()
			before := len(r.Log.Records(0))
			n, create := r.startNode(), commands.CreateLink{Alias: "docs", Settings: settings, Password: secret, IdempotencyKey: "k"}
			first, err := n.CreateLink(t.Context(), ann, create)
			requireCode(t, err, "")
			appended := r.appended(before)
			if _, isVerifier := appended[1].(events.PasswordSet); len(appended) != 3 || !isVerifier {
				t.Fatalf("appended %+v, want the claim, the verifier and the link", appended)
			}
			claims = append(claims, appended[0].(events.ClaimMade).RequestHash)
			for _, record := range r.Log.Records(0) {
				if bytes.Contains(record.Value, []byte(secret)) {
					t.Errorf("the log has the password: %q", record.Value)
				}
			}
			if len(claims) > 1 {
				return
			}

			_, err = n.EditLink(t.Context(), ann, commands.EditLink{Target: docs, Password: commands.To("")})
			requireCode(t, err, "")
			if again, err := r.startNode().CreateLink(t.Context(), ann, create); err != nil || !again.Repeated || again.Stream != first.Stream {
				t.Errorf("the retry gave %+v, %v", again, err)
			}
			for _, create.Password = range []string{"other", ""} {
				_, err = n.CreateLink(t.Context(), ann, create)
				requireCode(t, err, "idempotency_key_reused")
			}
		})
	}
	if claims[0] != claims[1] {
		t.Error("the claim's hash depends on the password")
	}
}

func TestARefusedPasswordAppendsNothing(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		r.found()
		r.Write(docs.Stream(), created)
		n, edit := r.startNode(), commands.EditLink{Target: docs, Password: commands.To("secret")}
		_, err := n.CreateLink(t.Context(), ann, commands.CreateLink{Settings: settings, Password: "secret", IdempotencyKey: "k"})
		requireCode(t, err, "upgrade_pending")
		_, err = n.EditLink(t.Context(), ann, edit)
		requireCode(t, err, "upgrade_pending")
		r.Write(events.InstanceStream, events.InstanceUpgraded{Level: events.Level2})
		_, err = n.EditLink(t.Context(), bob, edit)
		requireCode(t, err, "link_not_found")
		if appended := r.appended(3); len(appended) > 0 {
			t.Errorf("appended %+v", appended)
		}
	})
}

func TestWrongGuessesAreLimitedByAddressAndByLinkAndRightOnesAreFree(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		r.foundAtLevel2()
		n := r.startNode(func(c *commands.Config) { c.Limits.Buckets = ratelimit.NewLocal() })
		locked, err := n.CreateLink(t.Context(), admin, commands.CreateLink{Alias: "docs", Settings: settings, Password: "right"})
		requireCode(t, err, "")
		guess := func(times int, password, from, want string) {
			t.Helper()
			for i := range times {
				right, err := n.CheckPassword(t.Context(), locked.Link, password, netip.MustParseAddr(fmt.Sprintf(from, i+1)))
				if requireCode(t, err, want); right != (password == "right" && want == "") {
					t.Fatalf("%q is right: %v", password, right)
				}
			}
		}
		guess(50, "right", "2001:db8::%d", "")
		guess(10, "wrong", "2001:db8::%d", "")
		guess(1, "right", "2001:db8::%d", "rate_limited")
		guess(1, "right", "192.0.2.%d", "")
		guess(20, "wrong", "192.0.2.%d", "")
		guess(1, "right", "198.51.100.%d", "rate_limited")
		time.Sleep(time.Minute)
		guess(1, "right", "2001:db8::%d", "")

		locked.Link = &events.Link{Key: "imported", LinkSettings: events.LinkSettings{PasswordID: "no verifier"}}
		guess(1, "wrong", "192.0.2.%d", "")
	})
}
