package scylla

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gocql/gocql"
	"github.com/scylladb/gocqlx/v2"
)

// A schema changes one keyspace.
type schema struct {
	session gocqlx.Session
	config  Config
}

// datacenter returns the data centre to use, and how many nodes it has.
func (s schema) datacenter(ctx context.Context) (name string, nodes int, err error) {
	var all []string
	for _, source := range []string{"system.local", "system.peers"} {
		var some []string
		if err := selectAll(ctx, s.session, &some, "SELECT data_center FROM "+source); err != nil {
			return "", 0, err
		}
		all = append(all, some...)
	}
	known := slices.Compact(slices.Sorted(slices.Values(all)))
	if name = s.config.Datacenter; name == "" && len(known) == 1 {
		name = known[0]
	}
	if !slices.Contains(known, name) {
		return "", 0, fmt.Errorf("%w: the cluster has %s", ErrDatacenter, strings.Join(known, ", "))
	}
	return name, len(slices.DeleteFunc(all, func(dc string) bool { return dc != name })), nil
}

// ErrDatacenter means that the configuration names none of the cluster's data centres, and has to.
var ErrDatacenter = errors.New("which data centre to use is not known")

// createKeyspace leaves a keyspace that exists as it is, so that an operator can make it by hand.
func (s schema) createKeyspace(ctx context.Context, nodes int) error {
	var listed []string
	err := selectAll(ctx, s.session, &listed, "SELECT keyspace_name FROM system_schema.keyspaces WHERE keyspace_name = ?", s.config.keyspace())
	if err != nil {
		return err
	}
	if len(listed) > 0 {
		return s.awaitKeyspace(ctx)
	}
	replicas := cmp.Or(s.config.Replication, min(nodes, 3))
	if replicas > nodes {
		return fmt.Errorf("%d replicas were asked for, but data centre %s has %d nodes", replicas, s.config.Datacenter, nodes)
	}
	return s.change(ctx, fmt.Sprintf(`CREATE KEYSPACE IF NOT EXISTS %q WITH replication = {'class': 'NetworkTopologyStrategy', '%s': %d}`,
		s.config.keyspace(), strings.ReplaceAll(s.config.Datacenter, "'", "''"), replicas))
}

func (s schema) requireCatalog(ctx context.Context) error {
	listed, err := s.listTables(ctx)
	if err == nil && !slices.Contains(listed, catalogTable.name) {
		return fmt.Errorf("keyspace %s is not set up; check --region, or start a node with the project role", s.config.keyspace())
	}
	return err
}

// awaitKeyspace lets a node that may still be creating the keyspace finish, by taking its lock.
func (s schema) awaitKeyspace(ctx context.Context) error {
	if served, err := s.serves(ctx, catalogTable); served || err != nil {
		return err
	}
	return s.exclusively(ctx, func(context.Context) error { return nil })
}

// createTables also waits for a table that another node is still creating: its statement queues for that node's lock.
func (s schema) createTables(ctx context.Context, wanted ...table) error {
	listed, err := s.listTables(ctx)
	if err != nil {
		return err
	}
	var statements []string
	for _, t := range wanted {
		served := false
		if slices.Contains(listed, t.name) {
			if served, err = s.serves(ctx, t); err != nil {
				return err
			}
		}
		if !served {
			statements = append(statements, "CREATE TABLE IF NOT EXISTS "+t.name+" "+t.definition)
		}
	}
	return s.change(ctx, statements...)
}

func (s schema) dropTables(ctx context.Context, unwanted ...table) (dropped bool, err error) {
	listed, err := s.listTables(ctx)
	if err != nil {
		return false, err
	}
	var statements []string
	for _, t := range unwanted {
		if slices.Contains(listed, t.name) {
			statements = append(statements, "DROP TABLE IF EXISTS "+t.name)
		}
	}
	err = s.change(ctx, statements...)
	return err == nil && len(statements) > 0, err
}

func (s schema) listTables(ctx context.Context) (names []string, err error) {
	err = selectAll(ctx, s.session, &names, "SELECT table_name FROM system_schema.tables WHERE keyspace_name = ?", s.config.keyspace())
	return names, err
}

// serves reports whether the server knows a table, without a scan. Tables and keyspaces are listed before they are served.
func (s schema) serves(ctx context.Context, t table) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	err := s.session.ContextQuery(ctx, fmt.Sprintf("SELECT * FROM %q.%s WHERE %s", s.config.keyspace(), t.name, t.nowhere), nil).ExecRelease()
	if refusal, refused := errors.AsType[gocql.RequestError](err); refused {
		// Cassandra first calls a new table invalid, and then fails on it until its storage is open.
		// A missing replica, say, is no reason to change the schema.
		return refusal.Code() != gocql.ErrCodeInvalid && refusal.Code() != gocql.ErrCodeServer, nil
	}
	return err == nil, failed(err)
}

// change runs statements in order. If there are none, it takes no lock and needs no right to change anything.
func (s schema) change(ctx context.Context, statements ...string) error {
	if len(statements) == 0 {
		return nil
	}
	return s.exclusively(ctx, func(ctx context.Context) error {
		for _, statement := range statements {
			// The driver returns once the nodes agree on the schema.
			if err := s.session.ContextQuery(ctx, statement, nil).ExecRelease(); err != nil {
				return fmt.Errorf("changing the schema: %w", err)
			}
		}
		return nil
	})
}

func (s schema) exclusively(ctx context.Context, work func(context.Context) error) error {
	if s.config.Exclusive == nil {
		return work(ctx)
	}
	return s.config.Exclusive(ctx, work)
}
