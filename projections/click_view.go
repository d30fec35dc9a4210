package projections

import (
	"cmp"
	"context"
	"iter"
	"time"

	"linklog/events"
)

// A ClickView is one generation of the [Clicks] model: sums of visits by subject and bucket.
//
// A subject is a link's stream, an account's, or [events.InstanceStream], and
// each visit counts for one of each. A read sees whatever the checkpoints cover.
type ClickView interface {
	View

	// Identity is random, and made with the generation. It tells one that was wiped and built anew.
	Identity(ctx context.Context) (string, error)
	// Add counts a range's visits. Calls for the very same range count once
	// between them, even if they overlap or fail midway. It goes through the
	// visits once, and each is valid until the next. It may commit the range itself.
	Add(ctx context.Context, r ClickRange, visits iter.Seq[*Visit]) error
	// Commit moves the checkpoint to the range's end, and never back.
	// Like Add, it has no effect on a view of another identity.
	Commit(ctx context.Context, r ClickRange) error
	// Unfinished returns the end of a range from this position that Add may
	// have counted without a commit, or 0 if there is none.
	Unfinished(ctx context.Context, from events.Position) (events.Offset, error)

	// Extent spans the quarters from a subject's first visit to its last. It is empty if there is none.
	Extent(ctx context.Context, subject events.StreamID) (Period, error)
	// Summary sums a subject's visits in the periods of whole, and lists them
	// by bucket in those of series. Both cover the same time.
	Summary(ctx context.Context, subject events.StreamID, whole, series []Period) (ClickSummary, error)
	// Totals sums each subject's visits in some periods, or in [AllTime]. The result is in their order.
	Totals(ctx context.Context, subjects []events.StreamID, periods []Period) ([]ClickCount, error)

	// Rollups lists the view in the order of [Rollup.Compare], in bounded
	// memory. Two generations of one store that counted the same clicks give the same list.
	Rollups(ctx context.Context) iter.Seq2[Rollup, error]
	// CopyBefore fills a view that has counted nothing yet with another
	// generation's buckets before a UTC midnight. That one may be advancing:
	// the cut says where it was. A second call replaces the first one's work.
	CopyBefore(ctx context.Context, from Generation, midnight time.Time) (ClickCut, error)
}

// A ClickRange is the records [From, Next) of one partition, on their way into one view.
type ClickRange struct {
	// View is the view's identity.
	View string
	From events.Offset
	events.Checkpoint
}

// A ClickCut says which clicks a view was given as copied buckets: those from
// before Midnight that lie before the checkpoints. The zero value holds none.
type ClickCut struct {
	Midnight    time.Time
	Checkpoints events.Checkpoints
}

// Holds reports whether the click of that time and position was copied.
func (c ClickCut) Holds(t time.Time, at events.Position) bool {
	return t.Before(c.Midnight) && at.Offset < c.Checkpoints[at.Partition].Next
}

// A ClickCount is the redirects of people, and those of bots.
type ClickCount struct{ Clicks, Bots int64 }

// Add adds another count to c.
func (c *ClickCount) Add(other ClickCount) {
	c.Clicks += other.Clicks
	c.Bots += other.Bots
}

// VisitorError bounds the relative standard error of a count of visitors.
const VisitorError = 0.016

// A ClickSummary is one subject's visits over some time. Its series and breakdowns are from one moment.
type ClickSummary struct {
	// Series has the buckets that are not empty, in any order.
	Series []ClickBucket
	// Visitors sums each UTC day's distinct people: exactly while they are few, then within [VisitorError].
	Visitors int64
	// Breakdowns count people's clicks by name, in any order. Among hundreds of
	// names a store may forget the rare ones, so the sum can fall short.
	// [ClickSummary.Shares] also has the dimensions that came later, in which older clicks have no name.
	Breakdowns [Dimensions][]ClickShare
	// Leaders are the links most likely to have the most clicks, best first. A link has none.
	Leaders []events.StreamID

	later map[Dimension][]ClickShare
}

// A ClickBucket is the visits of one bucket.
type ClickBucket struct {
	Start time.Time
	ClickCount
}

// A ClickShare is the clicks under one name, which is empty for those that can't be told.
type ClickShare struct {
	Name   string
	Clicks int64
}

// Compare puts the share with more clicks first, and equal ones in the order of their names.
func (s ClickShare) Compare(other ClickShare) int {
	return cmp.Or(cmp.Compare(other.Clicks, s.Clicks), cmp.Compare(s.Name, other.Name))
}
