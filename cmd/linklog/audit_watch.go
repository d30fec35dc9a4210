package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"linklog/cmd/linklog/internal/client"
	"linklog/internal/audit/transparency"
	"linklog/internal/platform/retry"
)

type auditWatchCommand struct {
	trustFlags
	State string        `required:"" placeholder:"FILE" help:"Where the last checkpoint is kept. The first run makes it."`
	Key   *string       `env:"-" help:"Also scans every entry, to show that this link has no other records than its proof's. It needs an auditor's API key."`
	Every time.Duration `placeholder:"TIME" env:"-" help:"Looks again after this time, such as 1m, until a check fails (default: it looks once)."`
	domainFlag
	remoteFlags

	ref client.Ref
}

func (auditWatchCommand) Help() string {
	return `It exits 1 if the log has forked or shrunk, and then saves both signed checkpoints beside the state, as evidence. ` +
		`With --every it bears an outage for an hour. Without --key it needs no API key.

Examples:

  linklog audit watch --server https://s.example --verifier "$(cat log.key)" --state log.checkpoint
  linklog audit watch --verifier "$(cat log.key)" --state log.checkpoint --key sale`
}

func (c *auditWatchCommand) Validate() (err error) {
	if c.Every != 0 && c.Every < time.Second {
		return errors.New("--every: give 1s or more")
	}
	if c.Key != nil {
		if c.ref, err = client.ParseRef(*c.Key, c.Domain); err != nil {
			return fmt.Errorf("--key: %w", err)
		}
	}
	return c.check()
}

// longestOutage keeps a log that has forked from hiding behind 503s for ever.
const longestOutage = time.Hour

func (c *auditWatchCommand) Run(ctx context.Context, term terminal) error {
	watch := transparency.Watch{Trust: c.trust(), StateFile: c.State, Consistency: c.client.Consistency}
	scan := &transparency.Scan{Tile: c.client.Tile}
	for outage := time.Duration(0); ; {
		began := time.Now()
		err := c.look(ctx, term, watch, scan)
		switch {
		case c.Every == 0:
			return plainError(err)
		case ctx.Err() != nil:
			return nil
		case err == nil:
			outage = 0
		case !client.IsOutage(err):
			return plainError(err)
		case outage >= longestOutage:
			return plainError(fmt.Errorf("the log could not be checked for an hour: %w", err))
		default:
			slog.Warn("the log can't be checked now", "error", plainError(err))
			outage += time.Since(began) + c.Every
		}
		if !retry.Sleep(ctx, c.Every) {
			return nil
		}
	}
}

func (c *auditWatchCommand) look(ctx context.Context, term terminal, watch transparency.Watch, scan *transparency.Scan) error {
	note, err := c.client.Checkpoint(ctx)
	if err != nil {
		return err
	}
	former, now, err := watch.Advance(ctx, note)
	if err != nil {
		return err
	}
	result := watchResult{FormerSize: former.N}
	var history transparency.History
	if c.Key != nil {
		if history, err = c.scanLink(ctx, watch, scan); err != nil {
			return err
		}
		now, result.Link = history.Checkpoint, newProvedLink(history)
	}
	result.Checkpoint = newProvedTree(now)
	return c.show(term, result, nil, func() error { return result.print(newTextTable(term.Out), now, history) })
}

// scanLink holds the proof's own checkpoint to the watch too, as it may be a later one.
func (c *auditWatchCommand) scanLink(ctx context.Context, watch transparency.Watch, scan *transparency.Scan) (transparency.History, error) {
	ref, err := c.client.Locate(ctx, c.ref)
	if err != nil {
		return transparency.History{}, err
	}
	c.ref = ref // for good, since the scan goes on from where it is
	proof, err := c.client.Proof(ctx, ref)
	if err != nil {
		return transparency.History{}, err
	}
	history, err := watch.Check(proof)
	if err != nil {
		return history, fmt.Errorf("the link's proof is refused: %w", err)
	}
	if !ref.Names(history.State.Link.ID(), history.Checkpoint.Host()) {
		return history, fmt.Errorf("the server gave the proof of another link, %q; for a link of the default domain, give its key alone", history.State.Stream)
	}
	if _, _, err := watch.Advance(ctx, history.Checkpoint.Note); err != nil {
		return history, err
	}
	return history, scan.RequireComplete(ctx, history)
}

// A watchResult is what one look has shown.
type watchResult struct {
	Checkpoint provedTree `json:"checkpoint"`
	// FormerSize is 0 on the first run.
	FormerSize int64       `json:"former_size"`
	Link       *provedLink `json:"link,omitempty"`
}

func (r watchResult) print(t textTable, now transparency.Checkpoint, history transparency.History) error {
	if r.FormerSize == 0 {
		t.row(fmt.Sprintf("OK: began to watch %s.", describeTree(now)))
	} else {
		t.row(fmt.Sprintf("OK: the tree of size %d is extended by %s.", r.FormerSize, describeTree(now)))
	}
	if r.Link != nil {
		t.row(fmt.Sprintf("OK: it has %s of %s, and no other.", counted(len(history.Records), "record"), history.State.Stream))
		printProvedState(t, history.State)
	}
	return t.flush()
}
