//go:build cluster

package clickhouse

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"linklog/events"
	"linklog/internal/platform/coord"
	"linklog/internal/stores/sqlite/sqlitetest"
	"linklog/internal/testing/contract"
	"linklog/projections"
)

func clickRig(t testing.TB) *contract.ClickRig {
	store := testDB(t, testConfig(t)).Clicks().(clickStore)
	return &contract.ClickRig{
		Store: store,
		NewLog: func(t testing.TB, partitions int) events.Log {
			log, err := sqlitetest.Folder(t).ClickLog(t.Context(), partitions)
			requireOK(t, err)
			return log
		},
		NewRegisters: func(t testing.TB) coord.Registers {
			registers, err := sqlitetest.Folder(t).Registers(t.Context())
			requireOK(t, err)
			return registers
		},
		ExpireClicks: func(t testing.TB, g projections.Generation, midnight time.Time, _ events.Offset) {
			days, err := rawDays(t.Context(), store.generation(g), midnight)
			requireOK(t, err)
			for _, day := range days {
				requireOK(t, store.generation(g).exec(t.Context(), `ALTER TABLE {g}_raw DROP PARTITION ?`, day))
			}
		},
		RawClicks: func(t testing.TB, g projections.Generation) int { return rawRows(t, store.generation(g)) },
		Rest:      func(t testing.TB, g projections.Generation) { awaitMergedDays(t, store.generation(g)) },
	}
}

// awaitMergedDays shortens the rest that the raw table asks for to a second, and waits until each day is one part.
func awaitMergedDays(t testing.TB, g generation) {
	var definition string
	requireOK(t, g.eachRow(t.Context(), into(&definition), `SHOW CREATE TABLE {g}_raw`))
	if !strings.Contains(definition, "min_age_to_force_merge_seconds = 600") {
		t.Fatalf("days never count as finished in %s", definition)
	}
	requireOK(t, g.exec(t.Context(), `ALTER TABLE {g}_raw MODIFY SETTING min_age_to_force_merge_seconds = 1`))
	for deadline := time.Now().Add(10 * time.Minute); ; time.Sleep(time.Second) {
		var surplus int64
		requireOK(t, g.eachRow(t.Context(), into(&surplus), `SELECT toInt64(uniqExact(_part) - uniqExact(_partition_id)) FROM {g}_raw`))
		if surplus == 0 {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("there are %d more parts than days", surplus)
		}
	}
}

func TestAFinishedDayIsMergedIntoOnePart(t *testing.T) {
	view, r := newClickView(t, testConfig(t))
	visits := visitsAt(time.Now(), time.Now().AddDate(0, 0, -2))
	for range 3 {
		r.From, r.Next = r.Next, r.Next+2
		requireOK(t, view.Add(t.Context(), r, visits))
	}
	awaitMergedDays(t, view.generation)
	requireOK(t, view.Add(t.Context(), r, visits)) // a repeat is still known for one
	if rows := rawRows(t, view.generation); rows != 6 {
		t.Errorf("there are %d raw rows", rows)
	}
}

func TestTheFirstSchemaKeepsTheServersWayOfMerging(t *testing.T) {
	store := testDB(t, testConfig(t)).Clicks().(clickStore)
	requireOK(t, store.Create(t.Context(), 1))
	var definition string
	requireOK(t, store.generation(1).eachRow(t.Context(), into(&definition), `SHOW CREATE TABLE {g}_raw`))
	if strings.Contains(definition, "min_age_to_force_merge") || strings.Contains(definition, "min_parts_to_merge_at_once") {
		t.Errorf("the raw table is %s", definition)
	}
}

func rawRows(t testing.TB, g generation) int {
	var rows uint64
	requireOK(t, g.eachRow(t.Context(), into(&rows), `SELECT count() FROM {g}_raw`))
	return int(rows)
}

func TestClickStoreKeepsTheContract(t *testing.T) { contract.ClickStore(t, clickRig(t)) }

func BenchmarkTargetStatsQuery(b *testing.B) { contract.StatsScale(b, clickRig(b)) }

func BenchmarkTargetFilteredStats(b *testing.B) { contract.FilteredStatsScale(b, clickRig(b)) }

// newClickView returns generation 1, and the range of its first two records.
func newClickView(t *testing.T, c Config) (clickView, projections.ClickRange) {
	store := testDB(t, c).Clicks()
	requireOK(t, projections.RecordSchema(t.Context(), store, projections.Clicks, 1, projections.SummedClicks))
	requireOK(t, store.Create(t.Context(), 1))
	identity, err := store.View(1).Identity(t.Context())
	requireOK(t, err)
	return store.View(1).(clickView), projections.ClickRange{View: identity, Checkpoint: events.Checkpoint{Next: 2}}
}

func visitsAt(times ...time.Time) iter.Seq[*projections.Visit] {
	return slices.Values(columnOf(times, func(at *time.Time) *projections.Visit {
		return &projections.Visit{Click: events.Click{Stream: "link//a", Time: *at, Visitor: uint64(at.Unix())}}
	}))
}

func requireSums(t *testing.T, view clickView, clicks int64) {
	t.Helper()
	all := []projections.Period{projections.AllTime()}
	totals, err := view.Totals(t.Context(), []events.StreamID{events.InstanceStream}, all)
	requireOK(t, err)
	summary, err := view.Summary(t.Context(), events.InstanceStream, all, all)
	if err != nil || totals[0].Clicks != clicks || summary.Visitors != clicks || len(summary.Leaders) != 1 {
		t.Fatalf("totals %v, summary %+v, error %v; want %d clicks", totals, summary, err, clicks)
	}
}

func TestAnInsertThatFailsInOneTableIsCompletedByItsRepeat(t *testing.T) {
	for _, table := range rollupTables {
		view, r := newClickView(t, testConfig(t))
		visits := visitsAt(time.Now(), time.Now().AddDate(0, 0, -2))
		requireOK(t, view.exec(t.Context(), `ALTER TABLE {g}_`+table+` MODIFY SETTING max_parts_in_total = 0`))
		if view.Add(t.Context(), r, visits) == nil {
			t.Fatalf("%s took the insert", table)
		}
		requireOK(t, view.exec(t.Context(), `ALTER TABLE {g}_`+table+` RESET SETTING max_parts_in_total`))
		requireOK(t, view.Add(t.Context(), r, visits))
		requireOK(t, view.Add(t.Context(), r, visits))
		requireSums(t, view, 2)
		if rows := rawRows(t, view.generation); rows != 2 {
			t.Errorf("after a failure in %s there are %d raw rows", table, rows)
		}
	}
}

// A projector may be paused between its raw rows and its sums for as long as it takes to wipe the view.
func TestSumsForAWipedViewAreRefused(t *testing.T) {
	view, r := newClickView(t, testConfig(t))
	identity, err := strconv.ParseUint(r.View, 10, 64)
	requireOK(t, err)
	rows := sumVisits([]projections.Visit{{Click: events.Click{Stream: "link//a", Time: time.Now()}}}, projections.Breakdowns())
	for _, skipped := range []*bucketRows{&rows.counts, &rows.visitors, &rows.leaders} {
		if err := view.insertSums(t.Context(), identity+1, rows); err == nil || !strings.Contains(err.Error(), "built anew") {
			t.Errorf("the error is %v", err)
		}
		*skipped = bucketRows{}
	}
}

func TestACopyNoticesOldClicksPastItsCheckpoints(t *testing.T) {
	view, r := newClickView(t, testConfig(t))
	midnight := projections.Day.Floor(time.Now())
	requireOK(t, view.Add(t.Context(), r, visitsAt(midnight.Add(-time.Hour))))
	for _, c := range []struct {
		next events.Offset
		late bool
	}{{0, true}, {1, false}} {
		cut := projections.ClickCut{Midnight: midnight, Checkpoints: events.Checkpoints{0: {Next: c.next}}}
		if late, err := hasLateClicks(t.Context(), view.generation, cut); err != nil || late != c.late {
			t.Errorf("at checkpoint %d: late is %v, error %v", c.next, late, err)
		}
	}
}

func TestACopyTakesTheRawRowsBeforeItsMidnightAndCountsThemOnce(t *testing.T) {
	ctx, store, midnight := t.Context(), testDB(t, testConfig(t)).Clicks(), projections.Day.Floor(time.Now())
	requireOK(t, store.Create(ctx, 1))
	identity, err := store.View(1).Identity(ctx)
	requireOK(t, err)
	r := projections.ClickRange{View: identity, Checkpoint: events.Checkpoint{Partition: 2, Next: 3}}
	requireOK(t, store.View(1).Add(ctx, r, visitsAt(midnight.AddDate(0, 0, -2), midnight.Add(-time.Second), midnight)))
	requireOK(t, store.View(1).Commit(ctx, r))
	for g, c := range map[projections.Generation]struct {
		schema projections.Schema
		rows   int
	}{2: {1, 0}, 3: {projections.SummedClicks, 2}} {
		requireOK(t, projections.RecordSchema(ctx, store, projections.Clicks, g, c.schema))
		requireOK(t, store.Create(ctx, g))
		view := store.View(g).(clickView)
		for range 2 {
			_, err := view.CopyBefore(ctx, 1, midnight)
			requireOK(t, err)
		}
		requireSums(t, view, 2)
		if rows := rawRows(t, view.generation); rows != c.rows {
			t.Errorf("schema %d got %d raw rows, want %d", c.schema, rows, c.rows)
		}
	}
}

func TestTablesWithoutViewsGetSumsThoughTheCatalogHasLostTheirSchema(t *testing.T) {
	view, r := newClickView(t, testConfig(t))
	requireOK(t, view.exec(t.Context(), `TRUNCATE TABLE {db}.pointers`))
	requireOK(t, view.Add(t.Context(), r, visitsAt(time.Now())))
	requireSums(t, view, 1)
}
