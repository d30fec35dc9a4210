package clickfeed

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"iter"
	"slices"
	"time"

	"linklog/events"
	"linklog/internal/analytics/stats"
	"linklog/internal/core/problem"
	"linklog/internal/eventlog/journal"
	"linklog/projections"
)

const (
	// pageWork is how long a page goes on looking for clicks.
	pageWork = 2 * time.Second
	// Disorder is how far the times of a partition's clicks may be out of order without misleading the search for a query's start.
	Disorder = 24 * time.Hour
)

// A Feed lists clicks a page at a time. Those of one link come in the log's order.
type Feed struct {
	Source
	// Stats knows where one link's clicks are.
	Stats *stats.Service
}

// A Query asks for one page.
type Query struct {
	// AccountID, if set, picks the clicks from while a link was that account's. Link, if its Key is set, picks one link's.
	AccountID string
	Link      events.LinkID
	stats.Window
	// After has an earlier page's offsets, or none.
	After []events.Offset
	Limit int
}

// A Page may be short, or empty, and not the last.
type Page struct {
	Clicks []Click
	// Next has, for each partition, the offset of the first record that the page has not dealt with.
	Next []events.Offset
	More bool
	// Gap says that the log dropped clicks between the earlier page and this one.
	Gap bool
}

var errPastEnd = problem.InField("cursor", "it is past the end of the log, so it is another instance's or the log was restored; start again without it")

// Page returns a page. Its errors are problems.
func (f Feed) Page(ctx context.Context, q Query) (Page, error) {
	log, err := f.Open(ctx)
	if err != nil {
		return Page{}, err
	}
	scan := pageScan{Query: q, log: log, stats: f.Stats, deadline: time.Now().Add(pageWork)}
	if scan.page.Next = slices.Clone(q.After); q.After == nil {
		scan.page.Next = make([]events.Offset, log.Identity().Partitions)
	}
	for _, p := range scan.partitions() {
		if err := scan.read(ctx, p); errors.Is(err, events.ErrMissingHistory) {
			return Page{}, stats.ErrClicksExpired
		} else if err != nil {
			return Page{}, problem.Outage(err)
		}
	}
	return scan.page, nil
}

// A pageScan fills one page.
type pageScan struct {
	Query
	log      Log
	stats    *stats.Service
	deadline time.Time
	page     Page
}

// partitions starts at one that the cursor's hash picks, so that a busy one keeps no other waiting.
func (s *pageScan) partitions() []events.Partition {
	all := make([]events.Partition, len(s.page.Next))
	if s.Link.Key != "" {
		return []events.Partition{s.Link.Stream().Partition(len(all))}
	}
	first := int(crc32.ChecksumIEEE(fmt.Append(nil, s.page.Next)) % uint32(len(all)))
	for i := range all {
		all[i] = events.Partition((first + i) % len(all))
	}
	return all
}

func (s *pageScan) read(ctx context.Context, p events.Partition) error {
	bounds, err := s.log.Bounds(ctx, p)
	if err != nil {
		return err
	}
	next := &s.page.Next[p]
	switch {
	case s.After == nil:
		*next, err = s.start(ctx, p, bounds)
	case *next > bounds.End:
		err = errPastEnd
	case *next < bounds.Start:
		*next, s.page.Gap = bounds.Start, true
	}
	if err == nil && !s.page.More {
		err = s.gather(ctx, p, next, bounds.End)
	}
	s.page.More = s.page.More || *next < bounds.End
	return err
}

// start returns where a query's first page begins.
func (s *pageScan) start(ctx context.Context, p events.Partition, bounds events.Bounds) (events.Offset, error) {
	const near = 4096
	if s.From.IsZero() {
		return bounds.Start, nil
	}
	return journal.Seek(ctx, s.log, p, bounds, near, journal.ClicksBefore(s.From.Add(-Disorder)))
}

// gather moves next towards end, until the page is full or its time is up.
func (s *pageScan) gather(ctx context.Context, p events.Partition, next *events.Offset, end events.Offset) error {
	for batch, err := range s.batches(ctx, p, *next, end) {
		if err == nil {
			*next, err = s.log.Pick(ctx, batch, s.wants, s.take)
		}
		if err != nil || *next < batch.Next || time.Now().After(s.deadline) {
			return err
		}
	}
	return nil
}

func (s *pageScan) batches(ctx context.Context, p events.Partition, from, to events.Offset) iter.Seq2[events.Batch, error] {
	if s.Link.Key == "" {
		return journal.Batches(ctx, s.log, p, from, to)
	}
	return func(yield func(events.Batch, error) bool) {
		by := s.log.shift(p)
		for batch, err := range s.stats.LinkBatches(ctx, s.Link, s.From, from-by, to-by) {
			if !yield(shifted(batch, by), err) {
				return
			}
		}
	}
}

func (s *pageScan) wants(c *events.Click) bool {
	return (s.AccountID == "" || c.AccountID == s.AccountID) && s.Holds(c.Time)
}

func (s *pageScan) take(record events.Record, v *projections.Visit) bool {
	if len(s.page.Clicks) == s.Limit {
		return false
	}
	s.page.Clicks = append(s.page.Clicks, NewClick(record, v, s.Zone))
	return true
}
