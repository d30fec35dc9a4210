package main

import (
	"context"
	"fmt"
	"net/url"
	"time"

	"linklog/internal/platform/printable"
)

// eventsCommand is `linklog audit log` for those who have an API key and no access to the stores.
type eventsCommand struct {
	remoteFlags

	Key    string      `placeholder:"KEY" env:"-" help:"Only the events of the link with this key."`
	Domain string      `placeholder:"HOST" env:"-" help:"That link's domain, unless it is the default one."`
	Actor  string      `placeholder:"WHO" env:"-" help:"Only what was done by this account id, user id, key id or kind of actor."`
	Type   []string    `placeholder:"TYPE" env:"-" help:"Only these types, such as link.suspended, or families, such as link."`
	From   auditMoment `placeholder:"TIME" env:"-" help:"Only events at or after this time: RFC 3339, or a date for its start in UTC."`
	Cursor string      `env:"-" help:"Goes on from where an earlier run with the same flags ended."`
}

func (eventsCommand) Help() string {
	return `It prints JSON Lines, oldest first: a writer's or viewer's own account's events, or all for an auditor.

Example:

  linklog events --type link --from 2026-03-01`
}

func (c *eventsCommand) Run(ctx context.Context, term terminal) error {
	query := url.Values{"key": {c.Key}, "domain": {c.Domain}, "actor": {c.Actor}, "type": c.Type, "cursor": {c.Cursor}}
	if !c.From.time.IsZero() {
		query.Set("from", c.From.time.Format(time.RFC3339Nano))
	}
	for more := true; more; {
		page, err := c.client.Events(ctx, query)
		if err != nil {
			return plainError(err)
		}
		for _, event := range page.Items {
			if err := writeJSON(term.Out, event); err != nil {
				return err
			}
		}
		query.Set("cursor", page.ResumeCursor)
		more = page.NextCursor != nil
	}
	fmt.Fprintln(term.Err, "For later events, add --cursor", printable.Text(query.Get("cursor")))
	return nil
}
