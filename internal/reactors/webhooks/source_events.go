package webhooks

import (
	"bytes"
	"context"
	"encoding/json"
	"time"

	"linklog/avro"
	"linklog/events"
	"linklog/internal/eventlog/journal"
	"linklog/internal/reactors"
)

// An eventSource makes a message of each event.
type eventSource struct {
	events.Log
	runtime  reactors.Runtime
	past     *pastLinks
	showLink func(context.Context, events.State, time.Time) (any, error)
}

func (eventSource) timeOf(record events.Record) (time.Time, bool) {
	event, err := avro.DecodeEvent(record.Value)
	return event.Time, err == nil
}

// Events are never spooled, so only the nodes' clocks differ.
func (eventSource) disorder() time.Duration { return time.Hour }

func (eventSource) perMessage() int { return 1 }

func (s eventSource) pick(ctx context.Context, batch events.Batch, to *audience, take func(*item) bool) (events.Offset, error) {
	recorded, next, unreadable := journal.Decode(ctx, s.Log, batch)
	for _, r := range recorded {
		if !mayWant(to, r.Event) {
			continue
		}
		latest, accepted, err := s.runtime.Accepted(ctx, r)
		if err != nil || accepted && !take(newEventItem(r, latest)) {
			return r.Position.Offset, err
		}
	}
	return next, unreadable
}

// mayWant is false only where the event alone shows that nobody gets it.
func mayWant(to *audience, e events.Event) bool {
	if created, ok := e.Data.(events.LinkCreated); ok && !to.wantsAccount(created.AccountID) {
		return false
	}
	return to.wantsType(e.Data.Type())
}

// newEventItem gives a link's event to its owner at the time, and a transfer to both.
func newEventItem(r events.Recorded, latest events.State) *item {
	r.Bytes = bytes.Clone(r.Bytes) // or it would keep its batch in memory
	it := &item{offset: r.Position.Offset, time: r.Time, kind: r.Data.Type(), size: 512 + 2*len(r.Bytes), event: &r}
	if latest.Link != nil {
		it.accounts = []string{latest.Link.OwnerAt(r.Version)}
	}
	if transfer, ok := r.Data.(events.LinkTransferred); ok {
		it.accounts = append(it.accounts, transfer.FormerAccountID)
	}
	return it
}

func (s eventSource) compose(ctx context.Context, items []*item) (message, int, error) {
	event := items[0].event
	data, err := s.data(ctx, *event)
	if err != nil {
		return message{}, 0, err
	}
	m, err := newMessage("msg_"+event.ID.String(), event.Data.Type(), event.Time, data)
	return m, 1, err
}

// data is the event as the feed shows it, with the link as the event left it.
func (s eventSource) data(ctx context.Context, event events.Recorded) (data map[string]json.RawMessage, _ error) {
	event.ActorName = s.nameOf(ctx, event.Actor)
	text, err := json.Marshal(event)
	if err == nil {
		err = json.Unmarshal(text, &data)
	}
	if _, isLink := event.Stream.Link(); err != nil || !isLink {
		return data, err
	}
	state, err := s.past.atVersion(ctx, event.Stream, event.Version)
	if err != nil {
		return nil, err
	}
	link, err := s.showLink(ctx, state, event.Time)
	if err == nil {
		data["link"], err = json.Marshal(link)
	}
	return data, err
}

// nameOf returns a person's present name, or "". No delivery waits for it, since their stream is in a partition that may be stopped.
func (s eventSource) nameOf(ctx context.Context, actor events.Actor) string {
	if actor.Kind != events.ActorUser {
		return ""
	}
	state, err := s.runtime.Tail.State(ctx, events.UserStream(actor.KeyID))
	if err != nil || state.User == nil {
		return ""
	}
	return state.User.Label()
}
