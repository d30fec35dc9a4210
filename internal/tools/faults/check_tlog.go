//go:build linux

package main

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"linklog/events"
	"linklog/internal/eventlog/journal"
	"linklog/internal/platform/retry"
)

// checkpoints holds every checkpoint that a node has served. It is safe for concurrent use.
type checkpoints struct {
	mu    sync.Mutex
	notes []string
}

// collect asks a node for its checkpoint, more often than any sequencer signs one.
func (c *checkpoints) collect(ctx context.Context, n *node) {
	for retry.Sleep(ctx, 500*time.Millisecond) {
		_, _ = c.fetch(ctx, n) // it may be down
	}
}

func (c *checkpoints) fetch(ctx context.Context, n *node) (string, error) {
	body, err := n.get(ctx, "/v1/tlog/checkpoint")
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil && !slices.Contains(c.notes, string(body)) {
		c.notes = append(c.notes, string(body))
	}
	return string(body), err
}

// raceSequencers comes before the other faults in a cluster. One sequencer leaves the work to another that it sees at it, so they
// race only while Kafka is slow. One is killed in the race.
func (r *run) raceSequencers(ctx context.Context) (err error) {
	if !r.clustered() {
		return nil
	}
	const threeRounds = 6 * time.Second
	for _, n := range r.readers { // each shares its side's route with a writer
		err = errors.Join(err, n.toKafka.add("latency", toServers, `{"latency": 1200}`))
	}
	retry.Sleep(ctx, threeRounds)
	r.writers[0].kill()
	for _, n := range r.readers {
		err = errors.Join(err, n.toKafka.remove("latency", toServers))
	}
	r.injected("kill -9 in a race of sequencers")
	return errors.Join(err, r.await(ctx, func() error { return r.writers[0].start(ctx, 0) }))
}

// checkOneHistory requires every checkpoint to be of the one tree that the log gives, so that any two are consistent.
// The last must cover every record but the sequencers' own.
func (r *run) checkOneHistory(ctx context.Context) {
	var t *plainTree
	err := r.await(ctx, func() error {
		last, err := r.checkpoints.fetch(ctx, r.readers[0])
		if err != nil {
			return err
		}
		if t, err = r.readTree(ctx); err != nil {
			return err
		}
		if size := strings.Split(last, "\n")[1]; size != fmt.Sprint(t.size) || t.unsequenced() {
			return fmt.Errorf("the checkpoint has %s entries, and leaves out records; %d are sequenced", size, t.size)
		}
		return nil
	})
	if err != nil {
		r.violated(oneHistory, "%v", err)
		return
	}
	for _, text := range r.checkpoints.notes {
		if err := t.check(text); err != nil {
			r.violated(oneHistory, "%v: %q", err, text)
		}
	}
	r.note("checkpoints seen", "%d, of %d steps; %d more lost a race", len(r.checkpoints.notes), len(t.steps), t.void)
}

// A plainTree is the transparency log as the event log gives it, by rules of its own and with every hash in memory.
type plainTree struct {
	key             string
	instanceVersion int64
	// leaves holds each record's hash, and needed the offset after the last record that is no sequencer's.
	leaves [partitions][]tlog.Hash
	needed [partitions]events.Offset
	steps  [][]events.Offset
	void   int

	hashes  []tlog.Hash
	size    int64
	reached [partitions]events.Offset
}

func (r *run) readTree(ctx context.Context) (*plainTree, error) {
	eventLog, _, closeLogs, err := r.openLogs(ctx)
	if err != nil {
		return nil, err
	}
	defer closeLogs()
	t := new(plainTree)
	if err := eachRecord(ctx, eventLog, t.add); err != nil {
		return nil, err
	}
	return t, t.grow()
}

func (t *plainTree) add(record events.Record) error {
	key, value := sha256.Sum256(record.Key), sha256.Sum256(record.Value)
	position := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint32(nil, uint32(record.Partition)), uint64(record.Offset))
	t.leaves[record.Partition] = append(t.leaves[record.Partition], tlog.RecordHash(slices.Concat(position, key[:], value[:])))
	r, err := journal.Parse(record, partitions)
	if r.Stream == events.InstanceStream && r.Version > t.instanceVersion { // or it lost a race
		t.instanceVersion = r.Version
		if begun, ok := r.Data.(events.TreeBegun); ok && t.key == "" {
			t.key = begun.VerifierKey
		}
	}
	switch step, isStep := r.Data.(events.TreeSequenced); {
	case !isStep:
		t.needed[record.Partition] = record.Offset + 1
	case r.Version > int64(len(t.steps)):
		t.steps = append(t.steps, step.Ends)
	default:
		t.void++
	}
	return err
}

func (t *plainTree) grow() error {
	for _, ends := range t.steps {
		for p, end := range ends {
			if end < t.reached[p] || int(end) > len(t.leaves[p]) {
				return fmt.Errorf("a step takes partition %d from %d to %d", p, t.reached[p], end)
			}
			for _, leaf := range t.leaves[p][t.reached[p]:end] {
				hashes, _ := tlog.StoredHashesForRecordHash(t.size, leaf, t) // which fails only if reading does
				t.hashes, t.size = append(t.hashes, hashes...), t.size+1
			}
			t.reached[p] = end
		}
	}
	return nil
}

// ReadHashes implements [tlog.HashReader].
func (t *plainTree) ReadHashes(indexes []int64) (hashes []tlog.Hash, _ error) {
	for _, i := range indexes {
		hashes = append(hashes, t.hashes[i])
	}
	return hashes, nil
}

func (t *plainTree) unsequenced() bool {
	for p, needed := range t.needed {
		if t.reached[p] < needed {
			return true
		}
	}
	return false
}

func (t *plainTree) check(checkpoint string) error {
	verifier, err := note.NewVerifier(t.key)
	if err != nil {
		return err
	}
	signed, err := note.Open([]byte(checkpoint), note.VerifierList(verifier))
	if err != nil {
		return err
	}
	var origin, root string
	var size int64
	if _, err := fmt.Sscan(signed.Text, &origin, &size, &root); err != nil || size > t.size {
		return errors.Join(err, errors.New("a checkpoint is beyond the log"))
	}
	if want, _ := tlog.TreeHash(size, t); want.String() != root {
		return errors.New("a checkpoint has another root than the log gives")
	}
	return nil
}
