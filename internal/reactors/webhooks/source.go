package webhooks

import (
	"context"
	"time"

	"linklog/events"
	"linklog/internal/analytics/clickfeed"
)

// A source is the event log or the click log, and knows how to make messages of its records.
type source interface {
	events.Log
	timeOf(events.Record) (_ time.Time, ok bool)
	// disorder is how far the times in a partition may be out of order.
	disorder() time.Duration
	// perMessage is the most items that a message holds.
	perMessage() int
	// pick offers take what the audience may want of a batch, in order, until take refuses an item.
	// It has dealt with every record before next, also when it fails.
	pick(ctx context.Context, batch events.Batch, to *audience, take func(*item) bool) (next events.Offset, _ error)
	// compose makes a message of the first n items, which is at least one. The same items give the same id.
	compose(ctx context.Context, items []*item) (_ message, n int, _ error)
}

// An item is an accepted event or a person's click. Followers share it, and never change it.
type item struct {
	offset events.Offset
	time   time.Time
	kind   events.Type
	// accounts are those whose own webhooks may get it.
	accounts []string
	// size is about the memory that it takes.
	size int

	event *events.Recorded
	click *clickfeed.Click
}
