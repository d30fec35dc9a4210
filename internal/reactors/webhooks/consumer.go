package webhooks

import (
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"linklog/events"
	"linklog/internal/platform/retry"
)

// idleRest follows a read that reached the end and found nothing to send. A read costs more than dozens of its records.
const idleRest = 500 * time.Millisecond

// A consumer is one partition of one log, with its shared reader. That reads only while it has followers.
type consumer struct {
	term      *term
	source    source
	partition events.Partition
	joined    chan struct{}

	// mu also guards the consumer's followers, whether or not they have joined.
	mu        sync.Mutex
	followers map[*follower]struct{}
	audience  *audience // nil when the followers have changed
	reading   bool
	// Those who have joined have been offered everything before head. The reader has
	// chosen who gets the records before claimed, so only a follower that is past them may join.
	head, claimed events.Offset
}

func (t *term) newConsumers(source source, heads []events.Offset) []*consumer {
	consumers := make([]*consumer, source.Identity().Partitions)
	for p := range consumers {
		consumers[p] = &consumer{term: t, source: source, partition: events.Partition(p), joined: make(chan struct{}, 1), followers: map[*follower]struct{}{}}
		if len(heads) == len(consumers) {
			consumers[p].head = heads[p]
		}
	}
	return consumers
}

func headsOf(consumers []*consumer) []events.Offset {
	heads := make([]events.Offset, len(consumers))
	for p, c := range consumers {
		c.mu.Lock()
		heads[p] = c.head
		c.mu.Unlock()
	}
	return heads
}

// admit lets a follower join, if it would miss nothing. Only one that is current may start the reader, or it would hold up those who come later.
// It needs the lock.
func (c *consumer) admit(f *follower, isCurrent bool) {
	if c.reading && f.at.Next < c.claimed || !c.reading && !isCurrent {
		return
	}
	if !c.reading {
		c.head = min(c.head, f.at.Next)
	}
	c.followers[f], c.audience, f.joined = struct{}{}, nil, true
	f.changed()
	notify(c.joined)
}

// release leaves a follower to read for itself. It needs the lock.
func (c *consumer) release(f *follower) {
	if f.joined {
		delete(c.followers, f)
		c.audience, f.joined, f.at.Next = nil, false, max(f.at.Next, c.head)
		f.changed()
	}
}

func (c *consumer) run(ctx context.Context) {
	for waits := new(retry.Backoff); ctx.Err() == nil; {
		from, isWanted := c.begin()
		if !isWanted {
			select {
			case <-c.joined:
			case <-ctx.Done():
			}
			continue
		}
		switch err := c.read(ctx, from, waits); {
		case errors.Is(err, events.ErrMissingHistory):
			c.releaseAll() // each finds out what is missing, and reports it
			waits.Wait(ctx)
		case c.term.warn(ctx, err) != nil:
			waits.Wait(ctx)
		}
	}
}

// begin returns where to read from, if anybody is waiting.
func (c *consumer) begin() (from events.Offset, isWanted bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.reading && len(c.followers) > 0 {
		c.head = math.MaxInt64
		for f := range c.followers {
			c.head = min(c.head, f.at.Next)
		}
		c.claimed = c.head
	}
	c.reading = len(c.followers) > 0
	return c.head, c.reading
}

// read returns nil once no follower is left.
func (c *consumer) read(ctx context.Context, from events.Offset, waits *retry.Backoff) error {
	cursor := c.source.Read(c.partition, from)
	defer cursor.Close()
	for ; ctx.Err() == nil; waits.Reset() {
		batch, err := cursor.Next(ctx)
		if err != nil {
			return err
		}
		audience := c.claim(batch.Next)
		if audience == nil {
			return nil
		}
		wanted := false
		next, err := c.source.pick(ctx, batch, audience, func(it *item) bool {
			c.offer(audience, it)
			wanted = true
			return true
		})
		if c.advance(next); err != nil {
			return err
		}
		if !wanted && len(batch.Records) > 0 && next >= batch.End {
			retry.Sleep(ctx, idleRest)
		}
	}
	return nil
}

// claim returns who gets the records up to an offset, or nil for nobody.
func (c *consumer) claim(next events.Offset) *audience {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.claimed = max(c.claimed, next); c.audience == nil && len(c.followers) > 0 {
		c.audience = newAudience()
		for f := range c.followers {
			c.audience.add(f)
		}
	}
	return c.audience
}

func (c *consumer) offer(audience *audience, it *item) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for f := range audience.of(it) {
		if f.joined && !f.enqueue(it) {
			c.release(f)
		}
	}
}

func (c *consumer) advance(next events.Offset) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.head = next
}

func (c *consumer) releaseAll() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for f := range c.followers {
		c.release(f)
		f.wake()
	}
	c.reading = false
}
