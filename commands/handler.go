// Package commands says what is allowed: a pure decision for each command, and
// the one handler that appends what they decide.
//
// The log has no conditional append, and no lock stands in for one. Each event
// states the version that it gives its stream, and the first record with that
// version wins. A command that loses decides again.
//
// Every error of a command is a *problem.Error. After all but one of kind
// Unknown, the command has had no effect.
package commands

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"linklog/events"
	"linklog/internal/core/access"
	"linklog/internal/core/destination"
	"linklog/internal/core/keygen"
	"linklog/internal/core/password"
	"linklog/internal/core/problem"
	"linklog/internal/core/secretkey"
	"linklog/internal/core/site"
	"linklog/internal/eventlog/tail"
	"linklog/internal/platform/coord"
	"linklog/internal/platform/disk"
	"linklog/internal/platform/keyed"
	"linklog/internal/platform/outbound"
	"linklog/internal/platform/retry"
)

// Config is what a [Handler] works with. Only Log and Tail are needed by all commands.
type Config struct {
	Log  events.Log
	Tail *tail.Tail
	// Registers hold the key counter.
	Registers coord.Registers
	Site      site.Site
	// States finds domains.
	States access.States
	Limits Limits
	// Anonymous lets callers without a key create links.
	Anonymous bool
	// WebhookDialer says which receivers a webhook may have.
	WebhookDialer outbound.PublicDialer
	// SecretKey is nil on a node that has none.
	SecretKey *secretkey.Key
	// Schemes are those that a new destination may have besides http and https.
	Schemes destination.Schemes

	// HasCountries says that visitors' countries can be told, so that a rule may go by them.
	HasCountries bool

	// Screen, if set, says what a blocklist holds against a destination.
	Screen func(url string) (category string, blocked bool)
	// Accepted, if set, sees each state that a command has brought about, before
	// its caller does. It sees a link again when an idempotency key repeats its create.
	Accepted func(context.Context, events.State)
	// Ended, if set, is told how each attempt to change a stream ended: with
	// the type of its event, with "" if there was nothing to do, or with an error.
	Ended func(ctx context.Context, appended events.Type, err error)
	// Proposing, if set, sees each event before it is appended. What it returns is told the verdict.
	Proposing func(context.Context, events.Event) (settled func(won bool, err error))

	// Timeout is how long a command waits for its verdict, 10 seconds by default.
	Timeout time.Duration
	// KeyRange is the number of keys that a node takes at a time, a million by default.
	KeyRange int64
}

// A Handler runs commands. It is safe for concurrent use, and beside any number of others.
type Handler struct {
	config Config
	keys   *keygen.Generator
	queues streamQueues
	hasher *password.Hasher
	// guesses has a turn for each link whose password is being checked.
	guesses keyed.Semaphore
	// visitors wait here, ahead of the queues, so that [Handler.AdmitVisit] can look at the cache when their turn comes.
	visitors keyed.Semaphore
}

// NewHandler returns a handler.
func NewHandler(config Config) *Handler {
	config.Timeout = cmp.Or(config.Timeout, 10*time.Second)
	h := &Handler{config: config, hasher: password.NewHasher()}
	h.keys = keygen.New(config.Registers, keyLedger{h}, cmp.Or(config.KeyRange, keygen.RangeSize))
	return h
}

// A decision says what a command makes of a stream's state: an event, a
// refusal, or neither if there is nothing to do. It may be asked many times.
type decision func(events.State) (events.Data, error)

// A result is a stream's state after a command, and whether the command's event brought it about.
type result struct {
	events.State
	appended events.Type
}

// execute runs a decision on a stream.
func (h *Handler) execute(ctx context.Context, caller access.Caller, stream events.StreamID, decide decision) (result, error) {
	outcome, err := h.settle(ctx, caller, stream, decide)
	if outcome.appended != "" && h.config.Accepted != nil {
		h.config.Accepted(ctx, outcome.State)
	}
	return outcome, h.end(ctx, outcome.appended, err)
}

// end makes known how an attempt has ended, and returns its error.
func (h *Handler) end(ctx context.Context, appended events.Type, err error) error {
	if h.config.Ended != nil {
		h.config.Ended(ctx, appended, err)
	}
	return err
}

// partlyDone is the error of a command on several streams that has failed after it may have changed some.
func partlyDone(cause error, what string) error {
	return &problem.Error{Kind: problem.Unknown, Code: "outcome_unknown", Cause: cause, Detail: what + "; send the same request again"}
}

// latest returns a stream's state at the log's end, for a command that acts on one stream by what another says.
func (h *Handler) latest(ctx context.Context, stream events.StreamID) (events.State, error) {
	return h.read(ctx, stream, func(events.State) bool { return true })
}

// read returns a stream's state. It waits for the log's end only if the state that this node has needs that.
func (h *Handler) read(ctx context.Context, stream events.StreamID, needsEnd func(events.State) bool) (events.State, error) {
	ctx, cancel := context.WithTimeout(ctx, h.config.Timeout)
	defer cancel()
	pin, err := h.config.Tail.Pin(ctx, stream)
	if err != nil {
		return events.State{}, err
	}
	defer pin.Release()
	if needsEnd(pin.State()) {
		err = pin.CatchUp(ctx)
	}
	return pin.State(), err
}

// settle is the write protocol.
func (h *Handler) settle(ctx context.Context, caller access.Caller, stream events.StreamID, decide decision) (result, error) {
	leave, err := h.queues.enter(ctx, stream, caller.Actor, h.config.Timeout)
	if err != nil {
		return result{}, err
	}
	defer leave()
	ctx, cancel := context.WithTimeout(ctx, h.config.Timeout)
	defer cancel()
	pin, err := h.config.Tail.Pin(ctx, stream)
	if err != nil {
		return result{}, err
	}
	defer pin.Release()
	backoff := retry.Backoff{First: 2 * time.Millisecond, Max: 100 * time.Millisecond, Jitter: 0.5}
	for current := false; ; current = true {
		if err := caller.Recheck(ctx); err != nil {
			return result{}, err
		}
		data, refusal := decide(pin.State())
		if data == nil && !current {
			// No record will test this answer against the log's order, so it needs the log's end.
			if err := pin.CatchUp(ctx); err != nil {
				return result{}, err
			}
			continue
		}
		if data == nil {
			return result{State: pin.State()}, refusal
		}
		after, won, err := h.propose(ctx, pin, newEvent(pin.State(), caller, data))
		if err != nil {
			return result{}, err
		}
		if won {
			return result{after, data.Type()}, nil
		}
		if !isUrgent(data) && !backoff.Wait(ctx) {
			return result{}, problem.Outage(ctx.Err())
		}
		if err := pin.CatchUp(ctx); err != nil {
			return result{}, err
		}
	}
}

// isUrgent reports whether an event stops harm. If it loses to another node it is tried
// again at once, since a command that backs off tends to wait until that node is idle.
func isUrgent(data events.Data) bool {
	switch data.(type) {
	case events.LinkSuspended, events.KeyRevoked, events.UserDisabled:
		return true
	}
	return false
}

// propose appends an event and reads its fate from the log. What Append says
// is no verdict: a record can be written and lose, or fail and be written.
func (h *Handler) propose(ctx context.Context, pin *tail.Pin, event events.Event) (after events.State, won bool, err error) {
	if h.config.Proposing != nil {
		settled := h.config.Proposing(ctx, event)
		defer func() { settled(won, err) }()
	}
	value, err := h.encode(ctx, event)
	if err = cmp.Or(err, pin.Following(), ctx.Err()); err != nil {
		return after, false, problem.Outage(err)
	}
	appendErr := h.config.Log.Append(ctx, events.Record{
		Position: events.Position{Partition: event.Stream.Partition(h.config.Log.Identity().Partitions)},
		Key:      []byte(event.Stream), Value: value,
	})
	if errors.Is(appendErr, disk.ErrFull) {
		return after, false, &problem.Error{
			Kind: problem.Unavailable, Code: "unavailable", RetryAfter: time.Minute, Cause: appendErr,
			Detail: "the server's disk is full, so nothing was done; its operator must free some space",
		}
	}
	winner, after, err := pin.Verdict(ctx)
	if err != nil {
		return after, false, &problem.Error{
			Kind: problem.Unknown, Code: "outcome_unknown", RetryAfter: time.Second, Cause: cmp.Or(appendErr, err),
			Detail: "the log gave no verdict in time, so the command may yet take effect; retry it, with the same Idempotency-Key if it has one",
		}
	}
	return after, winner.ID == event.ID, nil
}

// newEvent builds on a state whose version is confirmed.
func newEvent(s events.State, caller access.Caller, data events.Data) events.Event {
	return events.Event{
		ID: uuid.Must(uuid.NewV7()), Stream: s.Stream, Version: s.Version + 1, Time: time.Now(),
		Actor: caller.Actor, RequestID: caller.RequestID, Previous: s.Hash, Data: data,
	}
}

// authorize refuses a caller that lacks the role, or has lost it since the request began. Each decision
// checks the latter anyway, so this is for a command that reads or answers before it decides.
func authorize(ctx context.Context, caller access.Caller, role events.Role) error {
	if err := caller.Require(role); err != nil {
		return err
	}
	return caller.Recheck(ctx)
}

// change runs a decision for a caller that has the role, and returns the stream's state afterwards.
func (h *Handler) change(ctx context.Context, caller access.Caller, role events.Role, stream events.StreamID, decide decision) (events.State, error) {
	if err := caller.Require(role); err != nil {
		return events.State{}, err
	}
	outcome, err := h.execute(ctx, caller, stream, decide)
	return outcome.State, err
}
