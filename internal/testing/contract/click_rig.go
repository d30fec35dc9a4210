package contract

import (
	"cmp"
	"context"
	"slices"
	"testing"
	"time"

	"linklog/events"
	"linklog/internal/analytics/stats"
	"linklog/internal/eventlog/journal"
	"linklog/internal/platform/coord"
	"linklog/projections"
)

// A ClickRig is an empty store of click views, with what it takes to fill it.
type ClickRig struct {
	Store projections.Store[projections.ClickView]
	// NewLog and NewRegisters return empty ones.
	NewLog       func(t testing.TB, partitions int) events.Log
	NewRegisters func(t testing.TB) coord.Registers
	// RawClicks counts a generation's raw rows, in a store that keeps them.
	RawClicks func(t testing.TB, g projections.Generation) int
	// ExpireClicks has a generation forget the single clicks before a UTC midnight, which is where partition 0 has the offset.
	ExpireClicks func(t testing.TB, g projections.Generation, midnight time.Time, offset events.Offset)
	// Rest lets the time pass after which a store tidies a generation's finished days, if it does.
	Rest func(t testing.TB, g projections.Generation)

	generations projections.Generation
	// schema is that of new generations, if not the newest.
	schema projections.Schema
}

// A clickScene is one generation and its projector.
type clickScene struct {
	projections.ClickProjector
	rig        *ClickRig
	generation projections.Generation
}

// scene makes a generation that the log feeds.
func (r *ClickRig) scene(t testing.TB, log events.Log) *clickScene {
	t.Helper()
	r.generations++
	schema := cmp.Or(r.schema, projections.NewestSchema(r.Store, projections.Clicks, events.NewestLevel))
	if err := projections.RecordSchema(t.Context(), r.Store, projections.Clicks, r.generations, schema); err != nil {
		t.Fatal(err)
	}
	if err := r.Store.Create(t.Context(), r.generations); err != nil {
		t.Fatal(err)
	}
	projector := projections.ClickProjector{Log: log, Registers: r.NewRegisters(t), View: r.Store.View(r.generations)}
	return &clickScene{projector, r, r.generations}
}

// inSchema1 runs a test with generations of the released schema.
func (r *ClickRig) inSchema1(test func(*testing.T)) func(*testing.T) {
	return func(t *testing.T) {
		r.schema = 1
		defer func() { r.schema = 0 }()
		test(t)
	}
}

// catchUp projects the log to its end, in batches of a size.
func (s *clickScene) catchUp(ctx context.Context, size int) error {
	ends, err := journal.Ends(ctx, s.Log)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	return projections.Subscription{Name: "clicks", Log: s.Log, Projector: s.ClickProjector, MaxRecords: size, Until: ends}.Run(ctx)
}

// batch reads the records [from, next) of partition 0.
func (s *clickScene) batch(t *testing.T, from, next events.Offset) events.Batch {
	t.Helper()
	cursor := s.Log.Read(0, from)
	defer cursor.Close()
	var records []events.Record
	for len(records) < int(next-from) {
		more, err := cursor.Next(t.Context())
		requireOK(t, err)
		records = append(records, more.Records...)
	}
	return events.Batch{Records: records[:next-from], Next: next, End: next}
}

// pinnedStore makes one generation live, whatever the pointer says.
type pinnedStore struct {
	projections.Store[projections.ClickView]
	live projections.Generation
}

func (s pinnedStore) Pointer(ctx context.Context, model projections.Model) (projections.Pointer, error) {
	if model != projections.Clicks { // such as a generation's schema
		return s.Store.Pointer(ctx, model)
	}
	return projections.Pointer{Revision: 1, Live: s.live}, nil
}

func (s *clickScene) service() *stats.Service {
	return stats.New(pinnedStore{s.rig.Store, s.generation}, s.Log, true)
}

func (s *clickScene) report(t *testing.T, subject events.StreamID, q stats.Query) (r stats.Report) {
	t.Helper()
	var err error
	switch link, isLink := subject.Link(); {
	case isLink:
		r, err = s.service().Link(t.Context(), link, q)
	case subject == events.InstanceStream:
		r, err = s.service().Instance(t.Context(), q)
	default:
		r, err = s.service().Account(t.Context(), string(subject[len(events.AccountStream("")):]), q)
	}
	requireOK(t, err)
	return r
}

// requireCounted checks that the view holds these clicks, each once.
func (s *clickScene) requireCounted(t *testing.T, clicks []sampleClick) {
	t.Helper()
	got := reported(s.report(t, events.InstanceStream, stats.Query{}))
	requireSame(t, "the instance's report", got, countNaively(clicks, events.InstanceStream, sampleStart, time.Now(), stats.Day))
}

func (s *clickScene) requireRaw(t *testing.T, rows int) {
	t.Helper()
	if s.rig.RawClicks != nil {
		requireSame(t, "raw rows", s.rig.RawClicks(t, s.generation), rows)
	}
}

// inOwnDimensions leaves out of another generation's rollups the dimensions that this one doesn't count.
func (s *clickScene) inOwnDimensions(t *testing.T, rollups []projections.Rollup) []projections.Rollup {
	t.Helper()
	schema, err := projections.ReadSchema(t.Context(), s.rig.Store, projections.Clicks, s.generation)
	requireOK(t, err)
	counted := projections.Figure(len(projections.BreakdownsOf(schema)))
	return slices.DeleteFunc(rollups, func(r projections.Rollup) bool { return counted <= r.Figure && r.Figure < projections.PeopleFigure })
}

func (s *clickScene) rollups(t *testing.T) (rollups []projections.Rollup) {
	t.Helper()
	for rollup, err := range s.View.Rollups(t.Context()) {
		requireOK(t, err)
		if n := len(rollups); n > 0 && rollups[n-1].Compare(rollup) >= 0 {
			t.Fatalf("%v is listed after %v", rollup, rollups[n-1])
		}
		rollups = append(rollups, rollup)
	}
	return rollups
}
