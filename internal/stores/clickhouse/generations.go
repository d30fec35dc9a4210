package clickhouse

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"linklog/events"
	"linklog/projections"
)

// generations is all of a [projections.Store] but View. Each generation has its
// own tables: in a statement, "{g}" stands for the start of their names, as in "{g}_checkpoints".
type generations struct {
	db    *DB
	model projections.Model
	// create makes a generation's tables and views in a schema, if they don't exist. Checkpoints are added after it.
	create func(context.Context, generation, projections.Schema) error
	// tables has the ends of their names, in the order in which they are made.
	tables []string
}

// Pointer implements [projections.Catalog].
func (s generations) Pointer(ctx context.Context, model projections.Model) (projections.Pointer, error) {
	var revision, live, former, next int64
	err := s.db.synced(`{db}.pointers`).eachRow(ctx, into(&revision, &live, &former, &next), `
		SELECT revision, live, former, next FROM {db}.pointers WHERE model = ?
		ORDER BY revision DESC, live, former, next LIMIT 1`, string(model))
	return projections.Pointer{
		Revision: revision, Live: projections.Generation(live), Former: projections.Generation(former), Next: projections.Generation(next),
	}, ignoreAbsent(err)
}

// SetPointer implements [projections.Catalog].
func (s generations) SetPointer(ctx context.Context, model projections.Model, p projections.Pointer) error {
	if err := s.db.SetUp(ctx); err != nil {
		return err
	}
	if stored, err := s.Pointer(ctx, model); err != nil || stored.Revision >= p.Revision {
		return err
	}
	return s.db.exec(ctx, `INSERT INTO {db}.pointers SELECT ?, ?, ?, ?, ?`, string(model), p.Revision, int(p.Live), int(p.Former), int(p.Next))
}

// The checkpoints are made last and dropped first, so that no projector works on part of a generation.
const createCheckpoints = `
	CREATE TABLE IF NOT EXISTS {g}_checkpoints (partition Int32, next Int64, log_id String, log_partitions Int32)
	ENGINE = {replicated}ReplacingMergeTree(next) ORDER BY partition`

// Create implements [projections.Store]. It first finishes a drop that was cut short, and only reads if the generation exists.
func (s generations) Create(ctx context.Context, number projections.Generation) error {
	if number < 1 {
		return fmt.Errorf("generations are numbered from 1, so there can be no %d", number)
	}
	if err := s.db.SetUp(ctx); err != nil {
		return err
	}
	g := s.generation(number)
	if err := s.finishDrop(ctx, g); err != nil {
		return err
	}
	if made, err := g.has(ctx, "checkpoints"); err != nil || made {
		return err
	}
	schema, err := projections.ReadSchema(ctx, s, s.model, number)
	if err != nil {
		return err
	}
	if err := s.create(ctx, g, schema); err != nil {
		return err
	}
	if s.model == projections.Clicks {
		return createTuned(ctx, g, schema, createCheckpoints, cheapMerges)
	}
	return g.exec(ctx, createCheckpoints)
}

// Drop implements [projections.Store]. It marks the generation first, so that a drop that is cut short can be told.
func (s generations) Drop(ctx context.Context, number projections.Generation) error {
	g := s.generation(number)
	if found, err := g.hasAnyTable(ctx); err != nil || !found {
		return err
	}
	if err := g.exec(ctx, `CREATE VIEW IF NOT EXISTS {g}_dropping AS SELECT 1`); err != nil {
		return err
	}
	return s.dropTables(ctx, g)
}

func (s generations) finishDrop(ctx context.Context, g generation) error {
	if marked, err := g.has(ctx, "dropping"); err != nil || !marked {
		return err
	}
	return s.dropTables(ctx, g)
}

// dropTables leaves the mark for last.
func (s generations) dropTables(ctx context.Context, g generation) error {
	ctx, cancel := context.WithTimeout(ctx, longTimeout)
	defer cancel()
	for _, table := range slices.Backward(slices.Concat([]string{"dropping"}, s.tables, []string{"checkpoints"})) {
		if err := g.exec(ctx, `DROP TABLE IF EXISTS {g}_`+table+` SYNC SETTINGS max_table_size_to_drop = 0`); err != nil {
			return err
		}
	}
	return nil
}

func (s generations) generation(number projections.Generation) generation {
	return generation{db: s.db, prefix: fmt.Sprintf("{db}.%s_%d", s.model, number)}
}

// A generation is a [projections.View]. If it doesn't exist, its statements fail for want of their tables.
type generation struct {
	db     *DB
	prefix string
}

func (g generation) sql(statement string) string {
	return strings.ReplaceAll(statement, "{g}", g.prefix)
}

func (g generation) exec(ctx context.Context, statement string, args ...any) error {
	return g.db.exec(ctx, g.sql(statement), args...)
}

func (g generation) eachRow(ctx context.Context, visit func(scanner) error, query string, args ...any) error {
	return g.db.eachRow(ctx, visit, g.sql(query), args...)
}

// synced is [DB.synced] for some of the generation's tables.
func (g generation) synced(tables ...string) generation {
	g.db = g.db.synced(columnOf(tables, func(table *string) string { return g.sql(`{g}_` + *table) })...)
	return g
}

func (g generation) has(ctx context.Context, table string) (bool, error) {
	var exists uint8
	err := g.eachRow(ctx, into(&exists), `EXISTS TABLE {g}_`+table)
	return exists == 1, err
}

func (g generation) hasAnyTable(ctx context.Context) (found bool, err error) {
	err = g.eachRow(ctx, func(scanner) error {
		found = true
		return nil
	}, `SHOW TABLES FROM {db} LIKE ?`, strings.ReplaceAll(strings.TrimPrefix(g.sql(`{g}_%`), "{db}."), "_", `\_`))
	return found, ignoreAbsent(err)
}

// Checkpoints implements [projections.View].
func (g generation) Checkpoints(ctx context.Context) (events.Checkpoints, error) {
	checkpoints := events.Checkpoints{}
	err := g.synced("checkpoints").eachRow(ctx, func(row scanner) error {
		var c events.Checkpoint
		var partitions int32
		err := row.Scan((*int32)(&c.Partition), (*int64)(&c.Next), &c.Log.ID, &partitions)
		c.Log.Partitions = int(partitions)
		checkpoints[c.Partition] = c
		return err
	}, `SELECT partition, next, log_id, log_partitions FROM {g}_checkpoints ORDER BY next DESC LIMIT 1 BY partition`+fewRows)
	if err != nil {
		return nil, err
	}
	return checkpoints, nil
}

// PutCheckpoint never moves a checkpoint back.
func (g generation) PutCheckpoint(ctx context.Context, c events.Checkpoint) error {
	return g.advance(ctx, c, ``)
}

// advance writes the checkpoint if a FROM clause gives a row.
func (g generation) advance(ctx context.Context, c events.Checkpoint, from string, args ...any) error {
	return g.exec(ctx, `INSERT INTO {g}_checkpoints SELECT ?, ?, ?, ? `+from,
		append([]any{int32(c.Partition), int64(c.Next), c.Log.ID, c.Log.Partitions}, args...)...)
}
