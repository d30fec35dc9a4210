package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/dustin/go-humanize/english"

	"linklog/events"
	"linklog/internal/audit"
	"linklog/internal/audit/transparency"
)

type auditProveCommand struct {
	linkArgument
	remoteFlags
}

func (auditProveCommand) Help() string {
	return `A proof is always JSON. For a link that has just changed, this waits some seconds until the transparency log has the change.

Example:

  linklog audit prove sale > sale.proof.json`
}

// AfterApply is called by the parser, which would call neither of two that are embedded.
func (c *auditProveCommand) AfterApply() error {
	return errors.Join(c.linkArgument.AfterApply(), c.remoteFlags.AfterApply())
}

func (c *auditProveCommand) Run(ctx context.Context, term terminal) error {
	proof, err := c.client.Proof(ctx, c.ref)
	return c.show(term, proof, err, func() error { return writeJSON(term.Out, proof) })
}

// trustFlags say whose signatures a checkpoint needs.
type trustFlags struct {
	Verifier  transparency.Verifier  `required:"" placeholder:"KEY" help:"The log's public key, as /v1/tlog/key shows it. Get it once, and keep it."`
	Witnesses []transparency.Witness `name:"witness" placeholder:"KEY" help:"The verifier key of a witness that must have cosigned. It may be repeated."`
	Quorum    *int                   `placeholder:"N" help:"How many of the witnesses must have cosigned (default: all)."`
}

func (f trustFlags) trust() transparency.Trust {
	trust := transparency.Trust{Log: f.Verifier, Witnesses: f.Witnesses, Quorum: len(f.Witnesses)}
	if f.Quorum != nil {
		trust.Quorum = *f.Quorum
	}
	return trust
}

func (f trustFlags) check() error {
	if err := transparency.CheckWitnesses(f.Witnesses); err != nil {
		return fmt.Errorf("--witness: %w", err)
	}
	if f.Quorum != nil && (*f.Quorum < 1 || *f.Quorum > len(f.Witnesses)) {
		return errors.New("--quorum: give a number from 1 to that of the --witness flags")
	}
	return nil
}

type auditCheckCommand struct {
	File string `arg:"" help:"The proof, or - for standard input."`
	trustFlags
	JSON bool `help:"Prints what is proved as JSON."`
}

func (auditCheckCommand) Help() string {
	return `It needs no server. It shows that the records are in the signed log, and unbroken from the link's first. ` +
		`It can't show that none was left out: 'linklog audit watch --key' does. It exits 1 if the proof does not hold.

Example:

  linklog audit check sale.proof.json --verifier "$(cat log.key)"`
}

func (c *auditCheckCommand) Validate() error { return c.check() }

func (c *auditCheckCommand) Run(term terminal) error {
	proof, err := c.read()
	if err != nil {
		return plainError(fmt.Errorf("%s: %w", c.File, err))
	}
	history, err := c.trust().Check(proof)
	switch {
	case err != nil:
		return plainError(fmt.Errorf("the proof is refused: %w", err))
	case c.JSON:
		return writeJSON(term.Out, newProvedLink(history))
	}
	return printHistory(term.Out, history)
}

func (c *auditCheckCommand) read() (transparency.Proof, error) {
	if c.File == "-" {
		return transparency.ReadProof(os.Stdin)
	}
	file, err := os.Open(c.File)
	if err != nil {
		return transparency.Proof{}, errors.Unwrap(err) // without the path, which the caller adds
	}
	defer func() { _ = file.Close() }()
	return transparency.ReadProof(file)
}

// A provedTree is the JSON form of a checkpoint.
type provedTree struct {
	Origin    string   `json:"origin"`
	Size      int64    `json:"size"`
	Root      string   `json:"root"`
	Witnesses []string `json:"witnesses"`
}

func newProvedTree(c transparency.Checkpoint) provedTree {
	return provedTree{c.Origin, c.N, c.Hash.String(), append([]string{}, c.Witnesses...)}
}

// A provedLink is the JSON form of a history.
type provedLink struct {
	Checkpoint provedTree        `json:"checkpoint"`
	Stream     events.StreamID   `json:"stream"`
	URL        string            `json:"url"`
	URLs       []string          `json:"urls"` // that, and those of its rules, split and expired_url
	Version    int64             `json:"version"`
	Events     []events.Recorded `json:"events"`
	Void       []events.Recorded `json:"void"`
}

func newProvedLink(h transparency.History) *provedLink {
	link := &provedLink{
		Checkpoint: newProvedTree(h.Checkpoint), Stream: h.State.Stream, URL: h.State.Link.URL, URLs: h.State.Link.URLs(),
		Version: h.State.Version, Void: []events.Recorded{},
	}
	for _, r := range h.Records {
		if r.Void {
			link.Void = append(link.Void, r.Recorded)
		} else {
			link.Events = append(link.Events, r.Recorded)
		}
	}
	return link
}

func printHistory(w io.Writer, h transparency.History) error {
	rows, err := audit.NewWriter(w, audit.Table)
	if err != nil {
		return err
	}
	for _, r := range h.Records {
		if err := rows.Write(audit.Entry{Recorded: r.Recorded, Void: r.Void}); err != nil {
			return err
		}
	}
	if err := rows.Flush(); err != nil {
		return err
	}
	t := newTextTable(w)
	t.row()
	t.row(fmt.Sprintf("OK: %s of %s, unbroken from the first, in %s.", counted(len(h.Records), "record"), h.State.Stream, describeTree(h.Checkpoint)))
	printProvedState(t, h.State)
	t.row("That no record was left out, such as a later edit or the winner of a race, only `linklog audit watch --key` can show.")
	return t.flush()
}

// printProvedState names every destination, since a rule or a split may keep all visitors from the link's own.
func printProvedState(t textTable, state events.State) {
	link := state.Link
	status := string(link.Status(time.Now()))
	if status == string(events.Active) && link.MaxVisits > 0 {
		status += " unless its visits are used up" // which are counted in another stream
	}
	t.row(fmt.Sprintf("At version %d the link is %s, and its destination is %s", state.Version, status, link.URL))
	for _, url := range link.URLs()[1:] {
		t.row("A rule, its split or its expiry sends visitors to " + url)
	}
}

func describeTree(c transparency.Checkpoint) string {
	text := fmt.Sprintf("the tree of size %d that %s has signed", c.N, c.Origin)
	if len(c.Witnesses) > 0 {
		text += fmt.Sprintf(", and %s cosigned", english.WordSeries(c.Witnesses, "and"))
	}
	return text
}
