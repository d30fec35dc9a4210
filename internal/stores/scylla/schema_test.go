//go:build cluster

package scylla

import (
	"fmt"
	"testing"

	"golang.org/x/sync/errgroup"
)

func TestATableThatIsBeingMadeCountsAsServedOnlyOnceItTakesRows(t *testing.T) {
	t.Parallel()
	s := mustOpen(t, freshConfig(t))
	for i := range 5 {
		made := table{fmt.Sprint("made_", i), `(name text PRIMARY KEY)`, `name = '-'`}
		nodes, ctx := errgroup.WithContext(t.Context())
		nodes.Go(func() error { return s.schema.createTables(ctx, made) })
		nodes.Go(func() (err error) {
			for served := false; !served; {
				if served, err = s.schema.serves(ctx, made); err != nil {
					return err
				}
			}
			return s.session.ContextQuery(ctx, "INSERT INTO "+made.name+" (name) VALUES ('a')", nil).ExecRelease()
		})
		must(t, nodes.Wait())
	}
}
