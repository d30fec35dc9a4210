package webhooks

import (
	"context"
	"slices"
	"time"

	"linklog/internal/core/webhook"
	"linklog/internal/platform/retry"
)

// A follower may always queue one delivery's worth, and minQueueBytes. Beyond that, its queue and those of the whole node are bounded.
const minQueueBytes, maxQueueBytes, maxNodeBytes = 32 << 10, 2 << 20, 64 << 20

// A follower delivers one partition to one endpoint, in order. It has a goroutine only while it has work.
type follower struct {
	*shift
	consumer *consumer
	// since is where it starts again if its position is lost.
	since time.Time

	// The consumer's lock guards the rest. Everything before at.Next is delivered, or in the queue.
	at              webhook.Position
	queue           []*item
	queueBytes      int
	joined, working bool
}

func (f *follower) start() {
	f.consumer.mu.Lock()
	defer f.consumer.mu.Unlock()
	if f.at.Shared {
		f.consumer.admit(f, true)
	}
	if !f.joined {
		f.wake()
	}
}

func (f *follower) leave() {
	f.consumer.mu.Lock()
	defer f.consumer.mu.Unlock()
	f.consumer.release(f)
}

func (f *follower) changed() { f.endpoint.unsaved.Store(true) }

// wake needs the lock.
func (f *follower) wake() {
	if !f.working {
		f.working = true
		f.workers.Go(f.work)
	}
}

func (f *follower) work() {
	waits := retry.Backoff{First: 250 * time.Millisecond, Max: 10 * time.Second, Jitter: 0.25}
	for step := f.nextStep(); step != nil; step = f.nextStep() {
		if f.consumer.term.warn(f.ctx, step(f.ctx)) == nil {
			waits.Reset()
		} else {
			waits.Wait(f.ctx)
		}
	}
}

// nextStep returns nil when the goroutine is to end.
func (f *follower) nextStep() func(context.Context) error {
	f.consumer.mu.Lock()
	defer f.consumer.mu.Unlock()
	lacksRetry := f.at.Next < f.at.RetryEnd && !f.holdsMessage()
	switch {
	case f.ctx.Err() != nil:
	case !f.joined && (len(f.queue) == 0 || lacksRetry):
		return f.catchUp
	case len(f.queue) > 0:
		return f.deliver
	}
	f.working = false
	return nil
}

// holdsMessage reports whether the queue has enough for the largest message. It needs the lock.
func (f *follower) holdsMessage() bool { return len(f.queue) >= f.consumer.source.perMessage() }

// enqueue takes an item or passes over it, unless the queue is full. It needs the lock.
func (f *follower) enqueue(it *item) bool {
	if it.offset < f.at.Next || skips(f.at, it) {
		return true
	}
	total := &f.consumer.term.queuedBytes
	isFull := f.queueBytes >= maxQueueBytes || f.queueBytes >= minQueueBytes && total.Load() >= maxNodeBytes
	if f.at.Next = it.offset; isFull && f.holdsMessage() {
		return false
	}
	f.queue, f.queueBytes, f.at.Next = append(f.queue, it), f.queueBytes+it.size, it.offset+1
	total.Add(int64(it.size))
	f.changed()
	f.wake()
	return true
}

// dequeue needs the lock.
func (f *follower) dequeue(n int) {
	for _, it := range f.queue[:n] {
		f.queueBytes -= it.size
		f.consumer.term.queuedBytes.Add(-int64(it.size))
	}
	clear(f.queue[:n])
	f.queue = f.queue[n:]
	f.changed()
}

// dropQueue leaves the shared reader, and gives what is queued back to the log.
func (f *follower) dropQueue() {
	f.consumer.mu.Lock()
	defer f.consumer.mu.Unlock()
	if f.consumer.release(f); len(f.queue) > 0 {
		f.at.Next = f.queue[0].offset
		f.dequeue(len(f.queue))
	}
}

// due returns the items that the next message may hold. After a failure they are those of the failed one.
func (f *follower) due() (items []*item, isCurrent bool) {
	f.consumer.mu.Lock()
	defer f.consumer.mu.Unlock()
	items = f.queue[:min(len(f.queue), f.consumer.source.perMessage())]
	if n := slices.IndexFunc(items, func(it *item) bool { return it.offset >= f.at.RetryEnd }); n > 0 {
		items = items[:n]
	}
	return slices.Clone(items), f.joined && f.at.FailingSince.IsZero() && items[0].offset >= f.at.Until
}

func positionsOf(followers []*follower) []webhook.Position {
	positions := make([]webhook.Position, len(followers))
	for p, f := range followers {
		positions[p] = f.position()
	}
	return positions
}

// position is where another term would go on.
func (f *follower) position() webhook.Position {
	f.consumer.mu.Lock()
	defer f.consumer.mu.Unlock()
	at := f.at
	if at.Shared = f.joined && len(f.queue) == 0; len(f.queue) > 0 {
		at.Next = f.queue[0].offset
	}
	return at
}
