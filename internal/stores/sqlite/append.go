package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"linklog/events"
	"linklog/internal/platform/yield"
)

// maxGroupRecords ends a group, so that other processes get their turn at the write lock.
const maxGroupRecords = 20_000

// A pendingAppend waits for the next commit.
type pendingAppend struct {
	insert  insertion
	records int
	patient bool
	done    chan error
}

// Append implements [events.Log]. Appends that arrive during one commit share the next, and its fsync.
func (l *partitionedLog) Append(ctx context.Context, records ...events.Record) error {
	if err := l.checkRecords(records); err != nil || len(records) == 0 {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	pending := pendingAppend{insert: l.table.stage(records), records: len(records), patient: yield.IsPatient(ctx), done: make(chan error, 1)}
	select {
	case l.appends <- pending:
	case <-l.stopped:
		return errClosed
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case err := <-pending.done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// checkRecords keeps one caller's mistake from failing its whole group.
func (l *partitionedLog) checkRecords(records []events.Record) error {
	for i := range records {
		if err := l.checkPartition(records[i].Partition); err != nil {
			return err
		}
		if size := recordBytes(&records[i]); size > maxRecordBytes {
			return fmt.Errorf("a record of %d bytes is over the log's limit of %d", size, maxRecordBytes)
		}
	}
	return nil
}

func (l *partitionedLog) commitAppends() {
	for {
		select {
		case first := <-l.appends:
			group, err := l.commitGroup(l.linger(first))
			for _, pending := range group {
				pending.done <- err
			}
		case <-l.stopped:
			return
		}
	}
}

// Patient appends wait so long for others, or until there are so many. Beside its
// fsync, each commit costs every cursor a read, which is dearer than dozens of records.
const (
	groupWait      = 10 * time.Millisecond
	patientAppends = 256
)

// linger gathers appends for as long as all of them are patient.
func (l *partitionedLog) linger(first pendingAppend) []pendingAppend {
	group := []pendingAppend{first}
	if !first.patient {
		return group
	}
	for timeout := time.After(groupWait); group[len(group)-1].patient && len(group) < patientAppends; {
		select {
		case pending := <-l.appends:
			group = append(group, pending)
		case <-timeout:
			return group
		}
	}
	return group
}

// commitGroup commits some appends, and those that are waiting once it has the write lock.
func (l *partitionedLog) commitGroup(group []pendingAppend) ([]pendingAppend, error) {
	ends := map[events.Partition]events.Offset{}
	err := l.db.write(context.Background(), func(tx *sql.Tx) error {
		group = l.gather(group)
		appender := &appendTx{tx: tx, ends: ends, statements: map[string]*sql.Stmt{}}
		for _, pending := range group {
			if err := pending.insert(appender); err != nil {
				return err
			}
		}
		if err := appender.records.insert(tx, `INSERT OR FAIL INTO records`); err != nil {
			return err
		}
		return appender.saveEnds()
	})
	if err != nil {
		return group, fmt.Errorf("appending to the log: %w", err)
	}
	for p, end := range ends {
		l.ends.observe(p, end)
	}
	return group, nil
}

func (l *partitionedLog) gather(group []pendingAppend) []pendingAppend {
	records := 0
	for _, pending := range group {
		records += pending.records
	}
	for records < maxGroupRecords {
		select {
		case pending := <-l.appends:
			group = append(group, pending)
			records += pending.records
		default:
			return group
		}
	}
	return group
}

// An appendTx hands out offsets under the write lock, which no other process can then hold.
type appendTx struct {
	tx         *sql.Tx
	ends       map[events.Partition]events.Offset
	statements map[string]*sql.Stmt // closed with tx
	// records are a [rowTable]'s, from the whole group.
	records newRows
}

// take returns the first of a partition's next n offsets.
func (a *appendTx) take(p events.Partition, n int) (events.Offset, error) {
	first, known := a.ends[p]
	if !known {
		stmt, err := a.prepared(`SELECT next FROM partitions WHERE partition = ?`)
		if err != nil {
			return 0, err
		}
		if err := stmt.QueryRow(p).Scan(&first); err != nil {
			return 0, err
		}
	}
	a.ends[p] = first + events.Offset(n)
	return first, nil
}

func (a *appendTx) saveEnds() error {
	for p, end := range a.ends {
		if err := a.exec(`UPDATE partitions SET next = ? WHERE partition = ?`, end, p); err != nil {
			return err
		}
	}
	return nil
}

func (a *appendTx) exec(statement string, args ...any) error {
	stmt, err := a.prepared(statement)
	if err == nil {
		_, err = stmt.Exec(args...)
	}
	return err
}

func (a *appendTx) prepared(statement string) (stmt *sql.Stmt, err error) {
	if stmt = a.statements[statement]; stmt == nil {
		stmt, err = a.tx.Prepare(statement)
		a.statements[statement] = stmt
	}
	return stmt, err
}
