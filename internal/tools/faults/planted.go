//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// A bug is a change to the program that one checker must notice.
type bug struct {
	name   string
	breaks property
	patch
}

var bugs = []bug{
	{"the loser of a race is told that it won", linearizable,
		patch{"commands/handler.go", "winner.ID == event.ID", "winner.Version == event.Version"}},
	{"a deletion is acknowledged and never appended", logged,
		patch{"commands/delete_link.go", "return events.LinkDeleted{}, nil", "return nil, nil"}},
	{"the tail does not update the cache", fresh,
		patch{"internal/statecache/cache.go", "c.keep(&entry{state: state, lease: e.lease})", "_ = state"}},
	// The front hands what it refuses to fasthttp, so the refusal must last until that has looked too.
	{"a cached link is refused now and then", cachedRedirect,
		patch{"readapi/lookup.go", "if l.Cache != nil {", "if l.now.UnixMilli()%600 < 200 { return nil, errNotInMemory }\nif l.Cache != nil {"}},
	{"every batch of clicks is sent twice", clicksLogged,
		patch{"internal/analytics/clicks/sender.go", "s.outbox.begin(f.batches, ends)", "s.outbox.begin(f.batches, ends); _ = s.log.Append(ctx, f.pending...)"}},
	{"one click in a hundred is not counted", rollups,
		patch{"projections/click_projector.go", "!p.Copied.Holds(", "record.Offset%100 != 0 && !p.Copied.Holds("}},
	{"the projector leaves gaps in histories", views,
		patch{"projections/link_projector.go", "changes.addSides(r)", "if r.Version%7 != 0 { changes.addSides(r) }"}},
	{"the scanner passes over some events", scanned,
		patch{"internal/reactors/consumer.go", "return !c.reactor.Wants(ctx, r)", "return !c.reactor.Wants(ctx, r) || r.Position.Offset%2 == 1"}},
	{"the tree leaves out some records' values", oneHistory,
		patch{"projections/tlog_projector.go", "yield.Sometimes(i)", "if yield.Sometimes(i); record.Offset%50 == 7 { record.Value = nil }"}},
	{"a link admits one visit too many", limited,
		patch{"events/guard.go", "left := l.MaxVisits -", "left := l.MaxVisits + 1 -"}},
	{"a job counts a change that it never appends", jobsEnd,
		patch{"commands/job_link.go", "return plan.steps[0], nil", "return nil, nil"}},
	{"the click projector gets stuck", recovery,
		patch{"projections/click_projector.go", "records = records[r.From-first:]", "if r.From > 20 { return context.DeadlineExceeded }\nrecords = records[r.From-first:]"}},
}

// provoke is a plan that gives the bug a chance to show. The ordinary traffic has no link with a visit limit, and no job.
func (b bug) provoke(r *run, ctx context.Context) error {
	going, stop := context.WithTimeout(ctx, 5*time.Second)
	defer stop()
	switch b.breaks {
	case limited:
		return r.firstRaces(ctx)
	case jobsEnd:
		r.runJobs(ctx, going)
	}
	<-going.Done()
	return nil
}

// withoutQueues lets one node's commands race, as those of several nodes do.
var withoutQueues = patch{"commands/queue.go", "const atOnce = 1", "const atOnce = 1000"}

// catchPlantedBugs builds the program with each bug in turn, and fails unless the bug's checker does.
func (o options) catchPlantedBugs(ctx context.Context) (missed error) {
	for _, b := range bugs {
		r, err := o.execute(ctx, b.provoke, &b)
		if err != nil {
			return fmt.Errorf("%s: %w", b.name, err)
		}
		cases := r.violations[b.breaks]
		if r.cleanUp(len(cases) > 0); len(cases) == 0 {
			missed = errors.Join(missed, fmt.Errorf("it went unnoticed that %s", b.name))
			continue
		}
		fmt.Printf("caught: %s (%.100q)\n", b.name, cases[0])
	}
	return missed
}
