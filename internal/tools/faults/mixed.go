//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"linklog/internal/platform/retry"
)

const (
	// atOnce is how many faults may overlap.
	atOnce = 3
	// rest is how long a target is spared after a fault, so that a loss can be laid to the right one.
	rest = 1500 * time.Millisecond
)

// mixedFaults deals shuffled decks of faults, beside interrupted replays and jobs, until there have been enough faults and commands.
func (r *run) mixedFaults(ctx context.Context) error {
	if r.faults < 1 {
		return errors.New("-faults: give 1 or more")
	}
	if err := r.firstRaces(ctx); err != nil {
		return err
	}
	if err := r.raceSequencers(ctx); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	dealing, dealt := context.WithCancel(ctx)
	group.Go(func() error {
		r.keepRacing(ctx, dealing)
		return nil
	})
	group.Go(func() error { return r.interruptReplays(ctx, dealing) })
	group.Go(func() error {
		r.runJobs(ctx, dealing)
		return nil
	})
	group.Go(func() error {
		defer dealt()
		return r.deal(ctx)
	})
	err := group.Wait()
	if long := r.faults >= 2*len(r.deck(rand.New(rand.NewPCG(0, 0)))); long && r.kinds[replayKind] == 0 {
		r.violated(enoughTraffic, "no replay got as far as its switch")
	}
	return err
}

// awaitCommands spreads the faults over the traffic, so that none is spent on a system that is down already.
func (r *run) awaitCommands(ctx context.Context, faultsDealt int) {
	for r.history.answered() < r.commands*faultsDealt/r.faults && retry.Sleep(ctx, 50*time.Millisecond) {
	}
}

func (r *run) deal(ctx context.Context) error {
	random := rand.New(rand.NewPCG(r.seed, 0))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	turns := map[string]*sync.Mutex{}
	var deck []fault
	for i := range r.faults {
		r.awaitCommands(ctx, i)
		if len(deck) == 0 {
			deck = r.deck(random)
			random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		}
		f := deck[0]
		deck = deck[1:]
		length := f.short
		if random.IntN(4) == 0 {
			length = f.long
		}
		if turns[f.target] == nil {
			turns[f.target] = new(sync.Mutex)
		}
		turn := turns[f.target]
		group.Go(func() error {
			turn.Lock()
			defer turn.Unlock()
			return r.inject(ctx, f, length)
		})
	}
	r.awaitCommands(ctx, r.faults)
	return group.Wait()
}

func (r *run) inject(ctx context.Context, f fault, length time.Duration) error {
	if !retry.Sleep(ctx, rest) {
		return nil // whatever ended ctx is reported
	}
	log.Printf("%s: %s, for %v (%d commands so far)", f.target, f.kind, length, r.history.answered())
	if err := f.inflict(ctx, func() { retry.Sleep(ctx, length) }); err != nil {
		return fmt.Errorf("%s: %s: %w", f.target, f.kind, err)
	}
	r.injected(f.kind)
	return nil
}
