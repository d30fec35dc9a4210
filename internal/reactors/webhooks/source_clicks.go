package webhooks

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"linklog/events"
	"linklog/internal/analytics/clickfeed"
	"linklog/internal/eventlog/journal"
	"linklog/projections"
)

// A message has up to maxClicks. It stays under 100 kB, which is all that some web frameworks take by default.
const maxClicks, maxClickBytes = 100, 96_000

// A clickSource makes a message of the people's clicks that are waiting.
type clickSource struct {
	clickfeed.Log
	past *pastLinks
}

func (clickSource) timeOf(record events.Record) (time.Time, bool) { return journal.ClickTime(record) }

func (clickSource) disorder() time.Duration { return clickfeed.Disorder }

func (clickSource) perMessage() int { return maxClicks }

func (s clickSource) pick(ctx context.Context, batch events.Batch, to *audience, take func(*item) bool) (events.Offset, error) {
	wanted := func(c *events.Click) bool { return to.wantsAccount(c.AccountID) }
	return s.Pick(ctx, batch, wanted, func(record events.Record, v *projections.Visit) bool {
		return v.Bot || take(&item{
			offset: record.Offset, time: v.Time, kind: events.LinkClicked, accounts: []string{v.AccountID}, size: 512 + len(record.Value),
			click: new(clickfeed.NewClick(record, v, time.UTC)),
		})
	})
}

func (s clickSource) compose(ctx context.Context, items []*item) (message, int, error) {
	var clicks []json.RawMessage
	size, ids, latest := 0, sha256.New(), map[events.StreamID]events.State{}
	for _, it := range items {
		text, err := s.describe(ctx, it, latest)
		if err != nil {
			return message{}, 0, err
		}
		if size += len(text); size > maxClickBytes && len(clicks) > 0 {
			break
		}
		clicks = append(clicks, text)
		fmt.Fprint(ids, it.click.ID)
	}
	n := len(clicks)
	m, err := newMessage(fmt.Sprintf("msg_%.16x", ids.Sum(nil)), events.LinkClicked, items[n-1].time, map[string][]json.RawMessage{"clicks": clicks})
	m.clicks = n
	return m, n, err
}

// describe adds the caller's own data that the link had at the click. It keeps the states that it reads in latest.
func (s clickSource) describe(ctx context.Context, it *item, latest map[events.StreamID]events.State) (_ json.RawMessage, err error) {
	stream := events.LinkID{Domain: it.click.Domain, Key: it.click.Key}.Stream()
	if _, known := latest[stream]; !known {
		if latest[stream], err = s.past.tail.State(ctx, stream); err != nil {
			return nil, err
		}
	}
	state, err := s.past.atTime(ctx, latest[stream], it.time)
	if err != nil {
		return nil, err
	}
	click := struct {
		*clickfeed.Click
		ExternalID *string         `json:"external_id"`
		Metadata   events.Metadata `json:"metadata"`
	}{Click: it.click}
	if link := state.Link; link != nil && link.AccountID == it.click.AccountID { // they can differ for a moment at a transfer
		if click.Metadata = link.Metadata; link.ExternalID != "" {
			click.ExternalID = &link.ExternalID
		}
	}
	return json.Marshal(click)
}
