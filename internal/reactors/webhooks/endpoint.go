package webhooks

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"linklog/events"
	"linklog/internal/core/webhook"
)

const (
	// maxRequests is how many an endpoint is sent at once, each for another partition.
	maxRequests = 8
	// keptDeliveries is the length of an endpoint's log.
	keptDeliveries = 25
	// testLifetime is how long a test may wait to be sent.
	testLifetime = time.Minute
)

const testType events.Type = "webhook.test"

// A config is a webhook's state, with what its account says.
type config struct {
	events.State
	accountDisabled bool
}

// An endpoint delivers one webhook. Each new config ends its followers and starts others, so these never see a change.
type endpoint struct {
	term    *term
	configs chan config
	turns   chan struct{}
	unsaved atomic.Bool

	// Only the term's goroutine uses these, or one that it waits for.
	wanted      config
	end         context.CancelFunc
	register    ownedRegister[webhook.Progress]
	savedStatus webhook.Status

	mu sync.Mutex
	// progress has the positions as of the shift's start. Its followers know better.
	progress webhook.Progress
	shift    *shift
}

// A shift is an endpoint's work under one config.
type shift struct {
	config
	endpoint *endpoint
	ctx      context.Context
	stop     context.CancelFunc
	workers  sync.WaitGroup
	// gaveUp has a pause counted once, however many followers ask for it.
	gaveUp atomic.Bool
	// These have a follower for each partition, or none.
	eventFollowers, clickFollowers []*follower
}

func (t *term) newEndpoint(state events.State) *endpoint {
	e := &endpoint{term: t, configs: make(chan config, 1), turns: make(chan struct{}, maxRequests), wanted: config{State: state}}
	e.register.Register = webhook.ProgressOf(t.Registers, state.Webhook.ID)
	return e
}

func (e *endpoint) load(ctx context.Context) (err error) {
	if e.wanted.accountDisabled, err = e.term.isDisabled(ctx, e.wanted.Webhook.AccountID); err != nil {
		return err
	}
	e.progress, err = e.register.load(ctx)
	includeHeads(e.progress.Events, e.term.firstHeads.Events)
	includeHeads(e.progress.Clicks, e.term.firstHeads.Clicks)
	return err
}

// launch has the followers that were keeping up join their readers before it returns.
func (e *endpoint) launch(ctx context.Context) {
	ctx, e.end = context.WithCancel(ctx)
	e.startShift(ctx, e.wanted)
	e.term.workers.Go(func() {
		for {
			select {
			case next := <-e.configs:
				e.endShift()
				e.startShift(ctx, next)
			case <-ctx.Done():
				e.endShift()
				return
			}
		}
	})
}

// reconfigure never waits. It replaces a config that has not been taken up.
func (e *endpoint) reconfigure(next config) {
	if next.Version == e.wanted.Version && next.accountDisabled == e.wanted.accountDisabled {
		return
	}
	select {
	case <-e.configs:
	default:
	}
	e.wanted = next
	e.configs <- next
}

func (e *endpoint) startShift(ctx context.Context, c config) {
	e.mu.Lock()
	defer e.mu.Unlock()
	hook, p, s := c.Webhook, &e.progress, &shift{config: c, endpoint: e}
	s.ctx, s.stop = context.WithCancel(ctx)
	p.Events = updatedTrack(p.Events, hook.EventsSince, len(e.term.eventConsumers), hook, p.Version)
	p.Clicks = updatedTrack(p.Clicks, hook.ClicksSince, len(e.term.clickConsumers), hook, p.Version)
	s.eventFollowers, s.clickFollowers = s.follow(e.term.eventConsumers, p.Events), s.follow(e.term.clickConsumers, p.Clicks)
	for _, test := range hook.Tests {
		if test.Version > p.Version && time.Since(test.Time) < testLifetime {
			e.term.workers.Go(func() { e.test(ctx, hook, test) })
		}
	}
	p.Version, p.AccountDisabled, e.shift = c.Version, c.accountDisabled, s
	e.unsaved.Store(true)
}

// follow makes a track's followers, and starts them unless the webhook is paused.
func (s *shift) follow(consumers []*consumer, track webhook.Track) []*follower {
	followers := make([]*follower, len(track.Positions))
	for p, at := range track.Positions {
		followers[p] = &follower{shift: s, consumer: consumers[p], since: track.Since, at: at}
		if !s.Webhook.Paused && !s.accountDisabled {
			followers[p].start()
		}
	}
	return followers
}

// endShift lets the requests under way finish, if they are quick.
func (e *endpoint) endShift() {
	s := e.shift
	followers := slices.Concat(s.eventFollowers, s.clickFollowers)
	s.stop()
	for _, f := range followers {
		f.leave()
	}
	s.workers.Wait()
	for _, f := range followers {
		f.dropQueue()
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.progress = e.currentProgress()
}

// currentProgress needs the lock.
func (e *endpoint) currentProgress() webhook.Progress {
	p := e.progress
	p.Events.Positions, p.Clicks.Positions = positionsOf(e.shift.eventFollowers), positionsOf(e.shift.clickFollowers)
	return p
}

func (e *endpoint) save(ctx context.Context) error {
	e.mu.Lock()
	progress, hook := e.currentProgress(), e.shift.Webhook
	e.mu.Unlock()
	e.savedStatus = webhook.StatusOf(hook, progress)
	err := e.register.save(ctx, progress)
	if err != nil {
		e.unsaved.Store(true)
	}
	return err
}

// test makes one attempt, also for a webhook that is paused.
func (e *endpoint) test(ctx context.Context, hook *events.Webhook, test events.WebhookRequest) {
	ctx, cancel := context.WithTimeout(ctx, testLifetime)
	defer cancel()
	_ = e.term.warn(ctx, inTurn(ctx, e.turns, func() error {
		m, err := newMessage(webhook.TestID(test), testType, test.Time, map[string]string{"webhook_id": hook.ID})
		if err != nil {
			return err
		}
		outcome, err := e.term.post(ctx, hook, m)
		if err == nil {
			e.log(outcome.Delivery)
		}
		return err
	}))
}

func (e *endpoint) log(d webhook.Delivery) {
	if d.Delivered {
		e.term.Counters.Delivered.Add(1)
	} else {
		e.term.Counters.Failed.Add(1)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.progress.Deliveries = trimmed(append([]webhook.Delivery{d}, e.progress.Deliveries...))
	e.unsaved.Store(true)
}

// trimmed keeps the last test too, or a busy endpoint would push it out before anybody has seen it.
func trimmed(deliveries []webhook.Delivery) []webhook.Delivery {
	if test := slices.IndexFunc(deliveries, func(d webhook.Delivery) bool { return d.Type == testType }); test >= keptDeliveries {
		deliveries[keptDeliveries-1] = deliveries[test]
	}
	return deliveries[:min(len(deliveries), keptDeliveries)]
}

func (s *shift) reportGap(before time.Time) {
	slog.Warn("the log has dropped records that a webhook had yet to be sent", "webhook", s.Webhook.ID, "before", before)
	e := s.endpoint
	e.term.Counters.Gaps.Add(1)
	e.mu.Lock()
	defer e.mu.Unlock()
	if former := e.progress.Gap; former != nil && former.Before.After(before) { // as another partition's may be
		before = former.Before
	}
	e.progress.Gap = &webhook.Gap{NoticedAt: time.Now().UTC(), Before: before}
	e.unsaved.Store(true)
}
