package webhooks

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"linklog/events"
	"linklog/internal/core/access"
	"linklog/internal/core/webhook"
)

const (
	// saveInterval bounds the deliveries that a crash repeats.
	saveInterval = time.Second
	storeTimeout = 5 * time.Second
	// storeCalls is how many endpoints are loaded or saved at once.
	storeCalls = 16
	// catchUpReads is how many followers may be reading for themselves at once. None holds its turn while it sends.
	catchUpReads = 8
)

// A term is one node's time as the sender, from when it reads the positions until it saves them for the last time.
type term struct {
	*Sender
	transport *http.Transport
	// eventConsumers and clickConsumers have one for each partition.
	eventConsumers, clickConsumers []*consumer
	catchUpTurns                   chan struct{}
	// queuedBytes is the size of all followers' queues.
	queuedBytes atomic.Int64
	workers     sync.WaitGroup

	// Only the term's own goroutine uses these.
	endpoints  map[events.StreamID]*endpoint
	heads      ownedRegister[heads]
	firstHeads heads
}

// heads are the shared readers' positions. Endpoints that keep up need no saves of their own while these move. Its JSON is a stored format.
type heads struct {
	Events []events.Offset `json:"events"`
	Clicks []events.Offset `json:"clicks"`
}

// serveTerm delivers until ctx ends, the last webhook is deleted, or another node takes over.
func (s *Sender) serveTerm(ctx context.Context) error {
	t := &term{Sender: s, transport: newTransport(s.Dialer), catchUpTurns: make(chan struct{}, catchUpReads), endpoints: map[events.StreamID]*endpoint{}}
	defer t.transport.CloseIdleConnections()
	defer s.Counters.Endpoints.Store(nil)
	working, stop := context.WithCancel(ctx)
	defer stop()
	if err := t.begin(working); err != nil {
		return err
	}
	err := t.follow(working)
	stop()
	t.workers.Wait()
	if errors.Is(err, errOvertaken) {
		return err
	}
	return errors.Join(err, t.save(context.WithoutCancel(ctx)))
}

// begin loads every endpoint before a shared reader moves, since its position counts for all that kept up with it.
// After an error, nothing has been started.
func (t *term) begin(ctx context.Context) error {
	if err := t.openConsumers(ctx); err != nil {
		return err
	}
	if err := t.Tail.CatchUp(ctx); err != nil {
		return err
	}
	loads, loading := errgroup.WithContext(ctx)
	loads.SetLimit(storeCalls)
	for state, err := range t.Tail.Each(ctx, events.AllWebhooks) {
		if err != nil {
			return errors.Join(err, loads.Wait())
		}
		if isLiving(state) {
			e := t.newEndpoint(state)
			t.endpoints[state.Stream] = e
			loads.Go(func() error { return e.load(loading) })
		}
	}
	if err := loads.Wait(); err != nil {
		return err
	}
	for _, e := range t.endpoints {
		e.launch(ctx)
	}
	for _, c := range slices.Concat(t.eventConsumers, t.clickConsumers) {
		t.workers.Go(func() { c.run(ctx) })
	}
	return nil
}

// openConsumers saves the heads as it finds them, so that an earlier term can move them no more.
func (t *term) openConsumers(ctx context.Context) error {
	eventSource, clickSource, err := t.sources(ctx)
	if err != nil {
		return err
	}
	t.heads.Registers, t.heads.Name = t.Registers, webhook.RegisterPrefix+"heads"
	if t.firstHeads, err = t.heads.load(ctx); err != nil {
		return err
	}
	t.eventConsumers, t.clickConsumers = t.newConsumers(eventSource, t.firstHeads.Events), t.newConsumers(clickSource, t.firstHeads.Clicks)
	t.firstHeads = t.currentHeads()
	return t.heads.save(ctx, t.firstHeads)
}

// follow applies changes of webhooks, and saves the positions.
func (t *term) follow(ctx context.Context) error {
	ticker := time.NewTicker(saveInterval)
	defer ticker.Stop()
	for len(t.endpoints) > 0 {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-t.changes.signal:
		case <-ticker.C:
			// A save that is cut short would leave the revisions unknown to the last one.
			if err := t.warn(ctx, t.save(context.WithoutCancel(ctx))); errors.Is(err, errOvertaken) {
				return err
			}
		}
		for stream := range t.changes.take() {
			if t.warn(ctx, t.apply(ctx, stream)) != nil {
				t.changes.add(stream)
			}
		}
	}
	return nil
}

// apply takes in the change of a webhook, or of an account.
func (t *term) apply(ctx context.Context, stream events.StreamID) error {
	reading, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	state, err := t.Tail.State(reading, stream)
	switch e := t.endpoints[stream]; {
	case err != nil:
		return err
	case state.Account != nil:
		for _, e := range t.endpoints {
			if e.wanted.Webhook.AccountID == state.Account.ID {
				e.reconfigure(config{e.wanted.State, state.Account.Disabled})
			}
		}
	case e != nil && isLiving(state):
		e.reconfigure(config{state, e.wanted.accountDisabled})
	case isLiving(state):
		e = t.newEndpoint(state)
		if err := e.load(reading); err != nil {
			return err
		}
		t.endpoints[stream] = e
		e.launch(ctx)
	case e != nil:
		e.end()
		delete(t.endpoints, stream)
		_ = t.Registers.Delete(reading, e.register.Name) // nothing reads one that is left behind
	}
	return nil
}

func (t *term) isDisabled(ctx context.Context, accountID string) (bool, error) {
	if accountID == "" || access.BuiltIn(accountID) {
		return false, nil
	}
	state, err := t.Tail.State(ctx, events.AccountStream(accountID))
	return state.Account != nil && state.Account.Disabled, err
}

// save reads the heads first and writes them last. So they never count for an endpoint that has left its reader since.
func (t *term) save(ctx context.Context) error {
	now, statuses := t.currentHeads(), map[webhook.Status]int{}
	var saves errgroup.Group
	saves.SetLimit(storeCalls)
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	for _, e := range t.endpoints {
		if e.unsaved.Swap(false) {
			saves.Go(func() error { return e.save(ctx) })
		}
	}
	err := saves.Wait()
	for _, e := range t.endpoints {
		statuses[e.savedStatus]++
	}
	if t.Counters.Endpoints.Store(&statuses); err != nil {
		return err
	}
	return t.heads.save(ctx, now)
}

func (t *term) currentHeads() heads {
	return heads{Events: headsOf(t.eventConsumers), Clicks: headsOf(t.clickConsumers)}
}

// inTurn runs work once there is room in turns.
func inTurn(ctx context.Context, turns chan struct{}, work func() error) error {
	select {
	case turns <- struct{}{}:
		defer func() { <-turns }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}
