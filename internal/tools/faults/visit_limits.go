//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"linklog/internal/platform/retry"
)

const (
	limitedPrefix      = "limited"
	visitLimit, racers = 5, 64
	// racerPause spreads a race over about a second, so that faults fall within races and not only between them.
	racerPause  = 15 * time.Millisecond
	chatPreview = "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)"
)

// isLimited reports whether a link is one of a race, which the other checkers leave alone.
func isLimited(key string) bool { return strings.HasPrefix(key, limitedPrefix) }

// A race is the answers that one link with a visit limit gave, counted by status. No answer is status 0.
type race struct {
	key      string
	statuses map[int]int
}

// undisturbed reports whether every visitor got a verdict. A visit can be lost only with its answer.
func (r race) undisturbed() bool {
	return r.statuses[http.StatusFound]+r.statuses[http.StatusGone] == racers
}

// firstRaces come before the other faults, so that one race surely meets none, and one a kill while its visits are being admitted.
func (r *run) firstRaces(ctx context.Context) error {
	if err := r.race(ctx, 0, func(int, <-chan struct{}) error { return nil }); err != nil {
		return err
	}
	if quiet := r.races[0]; !quiet.undisturbed() {
		return fmt.Errorf("%s met no fault, yet not every visitor got a verdict: the statuses are %v", quiet.key, quiet.statuses)
	}
	return r.race(ctx, 1, func(sent int, answered <-chan struct{}) error {
		if sent != racers/2 {
			return nil
		}
		<-answered
		r.readers[0].kill()
		r.injected("kill -9 in a race for visits")
		return r.await(ctx, func() error { return r.readers[0].start(ctx, 0) })
	})
}

// keepRacing runs one race after another until going ends. A link that can't be created just has none.
func (r *run) keepRacing(ctx, going context.Context) {
	for i := len(r.races); retry.Sleep(going, 250*time.Millisecond); i++ {
		_ = r.race(ctx, i, func(int, <-chan struct{}) error {
			retry.Sleep(ctx, time.Duration(i%2)*racerPause)
			return nil
		})
	}
}

// race creates a link, and sends the visitors to the readers in turn. After each it calls between, whose channel gets a value for each answer.
func (r *run) race(ctx context.Context, number int, between func(sent int, answered <-chan struct{}) error) error {
	key := fmt.Sprint(limitedPrefix, number)
	body := fmt.Sprintf(`{"url": "https://example.com/once", "custom_alias": %q, "max_visits": %d}`, key, visitLimit)
	a, err := r.writers[number%len(r.writers)].call(ctx, http.MethodPost, "/v1/links", body)
	if err != nil || a.status != http.StatusCreated {
		return fmt.Errorf("%s can't be created: %w", key, cmp.Or(err, fmt.Errorf("status %d", a.status)))
	}
	for i := range r.readers {
		if r.askFor(ctx, key, i, chatPreview) == http.StatusFound {
			r.violated(limited, "a chat preview of %s was redirected", key)
		}
	}
	statuses, answered := make([]int, racers), make(chan struct{}, racers)
	var visitors sync.WaitGroup
	for i := range statuses {
		visitors.Go(func() {
			statuses[i] = r.askFor(ctx, key, i, browser)
			answered <- struct{}{}
		})
		err = errors.Join(err, between(i+1, answered))
	}
	visitors.Wait()
	result := race{key, map[int]int{}}
	for _, status := range statuses {
		result.statuses[status]++
	}
	r.races = append(r.races, result)
	return err
}

// askFor returns the status that a reader gives, or 0.
func (r *run) askFor(ctx context.Context, key string, turn int, agent string) int {
	address, referrer := "http://"+r.readers[turn%len(r.readers)].public+"/"+key, fmt.Sprint(referrerPrefix, r.traffic.visitIDs.Add(1))
	a, _ := send(ctx, http.MethodGet, address, "", "User-Agent", agent, "Referer", referrer)
	return a.status
}

// checkRaces requires a record for each redirect, no more records than the limit, and the whole limit where no fault interfered.
func (r *report) checkRaces(races []race, l *ledger) {
	if len(races) == 0 {
		return // only mixed runs have any
	}
	undisturbed := 0
	for _, race := range races {
		redirected, admitted := race.statuses[http.StatusFound], l.admitted[race.key]
		if race.undisturbed() {
			undisturbed++
		}
		if redirected > admitted || admitted > visitLimit || race.undisturbed() && redirected != visitLimit {
			r.violated(limited, "%s gave the statuses %v, and the log admits %d visits", race.key, race.statuses, admitted)
		}
	}
	r.note("races for a visit limit", "%d, of which %d met no fault", len(races), undisturbed)
}
