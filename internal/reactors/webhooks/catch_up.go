package webhooks

import (
	"context"
	"log/slog"
	"time"

	"linklog/events"
	"linklog/internal/core/webhook"
	"linklog/internal/eventlog/journal"
)

// catchUp reads one batch for a follower that has not joined the shared reader, and then joins if it can.
func (f *follower) catchUp(ctx context.Context) error {
	const timeout = time.Minute
	return inTurn(ctx, f.consumer.term.catchUpTurns, func() error {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		source, p := f.consumer.source, f.consumer.partition
		bounds, err := source.Bounds(ctx, p)
		if err != nil {
			return err
		}
		from, err := f.place(ctx, bounds)
		if err != nil {
			return err
		}
		batch, err := journal.FirstBatch(ctx, source, p, from, bounds.End)
		if err != nil {
			return err
		}
		audience := newAudience().add(f)
		next, err := source.pick(ctx, batch, audience, func(it *item) bool { return f.take(audience, it) })
		f.reach(next, bounds.End)
		return err
	})
}

// take is [follower.enqueue] for what the follower reads itself.
func (f *follower) take(audience *audience, it *item) bool {
	f.consumer.mu.Lock()
	defer f.consumer.mu.Unlock()
	for range audience.of(it) {
		return f.enqueue(it)
	}
	return true
}

// reach notes that everything before next has been looked at.
func (f *follower) reach(next, end events.Offset) {
	f.consumer.mu.Lock()
	defer f.consumer.mu.Unlock()
	f.at.Next, f.at.RetryEnd = next, min(f.at.RetryEnd, end)
	if f.changed(); f.ctx.Err() == nil && next >= f.at.RetryEnd {
		f.consumer.admit(f, next == end)
	}
	if f.joined && len(f.queue) == 0 { // what failed is no longer wanted, or no longer in the log
		f.at.FailingSince = time.Time{}
	}
}

// place brings the follower's position within the partition's bounds, carries out any rewind, and returns the offset.
func (f *follower) place(ctx context.Context, bounds events.Bounds) (_ events.Offset, err error) {
	f.consumer.mu.Lock()
	at := f.at
	f.consumer.mu.Unlock()
	if at.Next > bounds.End {
		slog.Warn("a webhook's position is past the end of the log, so it starts anew", "webhook", f.Webhook.ID, "partition", f.consumer.partition)
		at = startingAt(f.since)
	}
	margin := f.consumer.source.disorder()
	if at.Next == webhook.AtEnd {
		at.Next = bounds.End
		if at.RewindTo.Equal(f.since) { // a recent start needs little, or each new webhook would read a day of clicks
			margin = min(margin, max(time.Since(f.since), 5*time.Second))
		}
	}
	if !at.RewindTo.IsZero() {
		if at, err = f.rewind(ctx, at, bounds, margin); err != nil {
			return 0, err
		}
	}
	if at.Next < bounds.Start {
		first, err := firstTime(ctx, f.consumer.source, f.consumer.partition)
		if err != nil {
			return 0, err
		}
		f.reportGap(first)
		at.Next = bounds.Start
	}
	f.consumer.mu.Lock()
	defer f.consumer.mu.Unlock()
	f.at = at
	return at.Next, nil
}

// rewind lands early by a margin, since times may be out of order.
func (f *follower) rewind(ctx context.Context, at webhook.Position, bounds events.Bounds, margin time.Duration) (webhook.Position, error) {
	const near = 1024
	source, early := f.consumer.source, at.RewindTo.Add(-margin)
	to, err := journal.Seek(ctx, source, f.consumer.partition, bounds, near, func(r events.Record) bool {
		t, ok := source.timeOf(r)
		return ok && t.Before(early)
	})
	if err == nil && to == bounds.Start && bounds.Start > 0 && time.Since(at.RewindTo) > time.Minute {
		var oldest time.Time
		if oldest, err = oldestTime(ctx, source); err == nil && oldest.After(at.RewindTo) {
			f.reportGap(oldest)
		}
	}
	return rewound(at, to), err
}

// oldestTime returns how far back a log reaches. One partition can't tell, since it may just have been quiet.
func oldestTime(ctx context.Context, source source) (time.Time, error) {
	oldest := time.Now().UTC()
	for p := range events.Partition(source.Identity().Partitions) {
		first, err := firstTime(ctx, source, p)
		if err != nil {
			return oldest, err
		}
		if first.Before(oldest) {
			oldest = first
		}
	}
	return oldest, nil
}

// firstTime returns the time of a partition's first record, or the present if it has none.
func firstTime(ctx context.Context, source source, p events.Partition) (time.Time, error) {
	bounds, err := source.Bounds(ctx, p)
	if err != nil {
		return time.Time{}, err
	}
	batch, err := journal.FirstBatch(ctx, source, p, bounds.Start, min(bounds.Start+1, bounds.End))
	for _, first := range batch.Records {
		if t, ok := source.timeOf(first); ok {
			return t, err
		}
	}
	return time.Now().UTC(), err
}
