package webhooks

import (
	"context"
	"fmt"
	"sync"
	"time"

	"linklog/events"
	"linklog/internal/eventlog/tail"
)

// pastLinks finds what links were like earlier. It remembers where its last folds
// ended, so that going through a long history in order doesn't start over for each event.
type pastLinks struct {
	tail *tail.Tail

	mu sync.Mutex
	// recent is a ring, which may have several states of a link, as each follower is at its own place.
	recent [256]events.State
	folds  int
}

// atVersion returns a link as it was at a version that the tail has reached.
func (p *pastLinks) atVersion(ctx context.Context, stream events.StreamID, version int64) (events.State, error) {
	state, err := p.tail.State(ctx, stream)
	if err == nil && state.Version > version {
		state, err = p.fold(ctx, stream, func(s events.State) bool { return s.Version <= version })
	}
	if err == nil && state.Version != version {
		err = fmt.Errorf("the link view lacks version %d of %q; run `linklog replay links`", version, stream)
	}
	return state, err
}

// atTime returns a link as it was at a time, or as it was created if that is later.
func (p *pastLinks) atTime(ctx context.Context, latest events.State, t time.Time) (events.State, error) {
	isPast := func(s events.State) bool { return s.Version <= 1 || !s.Link.UpdatedAt.After(t) }
	if isPast(latest) {
		return latest, nil
	}
	return p.fold(ctx, latest.Stream, isPast)
}

// fold returns the last of a stream's states up to which isPast holds.
func (p *pastLinks) fold(ctx context.Context, stream events.StreamID, isPast func(events.State) bool) (events.State, error) {
	const pageSize = 32
	state := p.recall(stream, isPast)
	recalled := state.Version
	defer func() {
		if state.Version > recalled {
			p.remember(state)
		}
	}()
	for {
		page, err := p.tail.History(ctx, stream, state.Version, pageSize)
		if err != nil || len(page) == 0 {
			return state, err
		}
		for _, r := range page {
			next, _, err := events.Evolve(state, r)
			if err != nil || !isPast(next) {
				return state, err
			}
			state = next
		}
	}
}

// recall returns the latest remembered state of a stream for which isPast holds, or the zero state.
func (p *pastLinks) recall(stream events.StreamID, isPast func(events.State) bool) (latest events.State) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := range p.recent {
		if state := &p.recent[i]; state.Stream == stream && state.Version > latest.Version && isPast(*state) {
			latest = *state
		}
	}
	return latest
}

func (p *pastLinks) remember(state events.State) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.recent[p.folds%len(p.recent)] = state
	p.folds++
}
