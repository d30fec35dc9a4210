package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"

	ch "github.com/ClickHouse/clickhouse-go/v2"

	"linklog/projections"
)

// deduplicated are the settings of each table that a range adds to.
// A range is known for a repeat while it is among a table's last 100,000
// inserts: about 50 minutes of 64 busy partitions.
const deduplicated = durable + `, non_replicated_deduplication_window = 100000,
	replicated_deduplication_window = 100000, replicated_deduplication_window_seconds = 604800`

// cheapMerges are further settings from schema 2 on. By default an idle server merges a few
// parts at a time, and so rewrites each row many times over, with statistics that no query here uses.
const cheapMerges = `min_parts_to_merge_at_once = 16, auto_statistics_types = ''`

// mergedDays make one part of a day that has rested for ten minutes, since a filter pays for each part, and [cheapMerges] leave dozens.
// Before version 26.2 the limit is off by default, so one late click would rewrite a day of any size.
const mergedDays = `min_age_to_force_merge_seconds = 600, min_age_to_force_merge_on_partition_only = 1,
	enable_max_bytes_limit_for_min_age_to_force_merge = 1`

// clickTables are in the order of their making. Only schema 1 has the last three.
var clickTables = []string{"identity", "ranges", "raw", "counts", "visitors", "leaders", "to_counts", "to_visitors", "to_leaders"}

// rollupTables stay for ever. Their rows are partial sums until merges meet them, so every query groups.
var rollupTables = []string{"counts", "visitors", "leaders"}

const (
	// createRanges holds each partition's last range that an insert was begun for.
	createRanges = `
		CREATE TABLE IF NOT EXISTS {g}_ranges (partition Int32, first Int64, next Int64)
		ENGINE = {replicated}ReplacingMergeTree(first) ORDER BY partition SETTINGS ` + durable

	// createCounts has a row for each [projections.Figure] but the visitors, and each name.
	createCounts = `
		CREATE TABLE IF NOT EXISTS {g}_counts (
			subject String, grain UInt32, figure UInt8, start DateTime('UTC'), name String, value Int64%s)
		ENGINE = {replicated}SummingMergeTree(value) ORDER BY (subject, grain, figure, start, name) SETTINGS ` + deduplicated

	createVisitors = `
		CREATE TABLE IF NOT EXISTS {g}_visitors (
			subject String, grain UInt32, start DateTime('UTC'), visitors AggregateFunction(uniqCombined64(14), UInt64)%s)
		ENGINE = {replicated}AggregatingMergeTree ORDER BY (subject, grain, start) SETTINGS index_granularity = 256, ` + deduplicated

	// createLeaders keeps a summary of fixed size, so that finding the top links never goes through all of them.
	createLeaders = `
		CREATE TABLE IF NOT EXISTS {g}_leaders (
			subject String, grain UInt32, start DateTime('UTC'), links AggregateFunction(topK(30, 5), String)%s)
		ENGINE = {replicated}AggregatingMergeTree ORDER BY (subject, grain, start)
		SETTINGS index_granularity = 256, merge_max_block_size = 1024, ` + deduplicated

	// createRaw refuses rows that were meant for an earlier generation of the same number. See [rawTable].
	createRaw = `
		CREATE TABLE IF NOT EXISTS {g}_raw (
			identity UInt64, partition Int32, offset Int64 CODEC(Delta, ZSTD), link String, account String,
			time DateTime64(6, 'UTC') CODEC(Delta, ZSTD), method String, prefetch Bool, bot Bool, address IPv6, visitor UInt64,
			%s,
			language String, referrer String CODEC(ZSTD), user_agent LowCardinality(String) CODEC(ZSTD),
			CONSTRAINT same_generation CHECK identity = %s)
		ENGINE = {replicated}MergeTree PARTITION BY toDate(time) ORDER BY (link, time) SETTINGS ttl_only_drop_parts = 1, ` + deduplicated
)

// Projectors insert into a column named added, which is not stored. The stored one is computed
// from it, unless the rows were meant for an earlier generation of the same number.
const (
	ownRowsOnly = `throwIf(identity != {identity}, 'the click view has been built anew')`
	addedColumn = `, identity UInt64 EPHEMERAL, added `

	takeCounts   = `DEFAULT added + ` + ownRowsOnly + addedColumn + `Int64 EPHEMERAL`
	takeVisitors = `DEFAULT arrayReduce('uniqCombined64State(14)', arraySlice(added, 1 + ` + ownRowsOnly + `))` + addedColumn + `Array(UInt64) EPHEMERAL`
	takeLeaders  = `DEFAULT arrayReduce('topKState(30, 5)', arraySlice(added, 1 + ` + ownRowsOnly + `))` + addedColumn + `Array(String) EPHEMERAL`
)

// rawTable makes the raw table, with a column for each dimension.
func rawTable(breakdowns []projections.Breakdown, identity string) string {
	columns := columnOf(breakdowns, func(b *projections.Breakdown) string { return b.Column + " String" })
	return fmt.Sprintf(createRaw, strings.Join(columns, ", "), identity)
}

// sumTables makes the rollups, and whatever feeds them. The raw table must be made first.
func sumTables(schema projections.Schema, identity string) (statements []string) {
	for _, table := range [][2]string{{createCounts, takeCounts}, {createVisitors, takeVisitors}, {createLeaders, takeLeaders}} {
		take := ""
		if schema >= projections.SummedClicks {
			take = " " + strings.ReplaceAll(table[1], "{identity}", identity)
		}
		statements = append(statements, fmt.Sprintf(table[0], take))
	}
	if schema < projections.SummedClicks {
		statements = append(statements, releasedFeeds...)
	}
	return statements
}

// Clicks returns the store of the click views. It does no I/O.
func (db *DB) Clicks() projections.Store[projections.ClickView] {
	return clickStore{generations{db: db, model: projections.Clicks, create: createClickTables, tables: clickTables}}
}

type clickStore struct{ generations }

// View implements [projections.Store].
func (s clickStore) View(g projections.Generation) projections.ClickView {
	return clickView{generation: s.generation(g), store: s.generations, number: g}
}

// createClickTables keeps the identity in a view's definition, so that of racing nodes one wins.
func createClickTables(ctx context.Context, g generation, schema projections.Schema) error {
	if err := g.exec(ctx, fmt.Sprintf(`CREATE VIEW IF NOT EXISTS {g}_identity AS SELECT toUInt64(%d) AS id`, rand.Uint64())); err != nil {
		return err
	}
	identity, err := clickView{generation: g}.Identity(ctx)
	if err != nil {
		return err
	}
	if err := createTuned(ctx, g, schema, createRanges, cheapMerges); err != nil {
		return err
	}
	if err := createTuned(ctx, g, schema, rawTable(projections.BreakdownsOf(schema), identity), cheapMerges+", "+mergedDays); err != nil {
		return err
	}
	for _, statement := range sumTables(schema, identity) {
		if err := createTuned(ctx, g, schema, statement, cheapMerges); err != nil {
			return err
		}
	}
	return inheritRetention(ctx, g)
}

// createTuned adds settings from schema 2 on, unless the server is too old for them.
func createTuned(ctx context.Context, g generation, schema projections.Schema, statement, settings string) error {
	const unknownSetting = 115
	if schema >= projections.SummedClicks {
		joint := " SETTINGS "
		if strings.Contains(statement, "SETTINGS ") {
			joint = ", "
		}
		err := g.exec(ctx, statement+joint+settings)
		if refusal, ok := errors.AsType[*ch.Exception](err); !ok || refusal.Code != unknownSetting {
			return err
		}
	}
	return g.exec(ctx, statement)
}
