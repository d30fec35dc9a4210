package webhooks

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"time"

	"linklog/internal/platform/retry"
)

const (
	// A retry waits as long as its delivery has been failing, within these bounds. So the waits double, across restarts too.
	firstRetry, slowestRetry = time.Second, time.Hour
	giveUpAfter              = 72 * time.Hour
)

// deliver sends the message at the head of the queue. If that fails, it returns when the retry is due.
func (f *follower) deliver(ctx context.Context) error {
	var sent []*item
	var result outcome
	if err := inTurn(ctx, f.endpoint.turns, func() (err error) {
		sent, result, err = f.send(ctx)
		return err
	}); err != nil {
		return err
	}
	if !result.Delivered {
		f.backOff(ctx, sent, result)
		return nil
	}
	f.consumer.mu.Lock()
	f.at.FailingSince, f.at.RetryEnd = time.Time{}, 0
	f.dequeue(len(sent))
	f.consumer.mu.Unlock()
	f.endpoint.log(result.Delivery)
	return nil
}

func (f *follower) send(ctx context.Context) (sent []*item, _ outcome, _ error) {
	term := f.consumer.term
	items, isCurrent := f.due()
	m, n, err := f.consumer.source.compose(ctx, items)
	if err != nil {
		return nil, outcome{}, err
	}
	if isCurrent && term.Delayed != nil {
		term.Delayed(time.Since(items[0].time))
	}
	result, err := term.post(ctx, f.Webhook, m)
	return items[:n], result, err
}

// backOff keeps the queue through a short wait, since filling it again costs a read of each event's link.
// A longer one is with an empty queue, so that a dead receiver costs no memory.
func (f *follower) backOff(ctx context.Context, sent []*item, result outcome) {
	f.consumer.mu.Lock()
	if f.at.RetryEnd = sent[len(sent)-1].offset + 1; f.at.FailingSince.IsZero() {
		f.at.FailingSince = result.Time
	}
	failingFor := result.Time.Sub(f.at.FailingSince)
	f.consumer.mu.Unlock()

	wait := min(max(failingFor, result.retryAfter, firstRetry), slowestRetry)
	if wait >= 2*firstRetry {
		f.dropQueue()
	}
	wait += rand.N(wait / 10) // or all that failed together would come back together
	reason := reasonToPause(result, failingFor)
	if reason == "" {
		result.RetryAt = time.Now().Add(wait).UTC()
	}
	if f.endpoint.log(result.Delivery); reason != "" {
		f.pause(ctx, reason)
	}
	retry.Sleep(ctx, wait)
}

func reasonToPause(result outcome, failingFor time.Duration) string {
	switch {
	case result.Status == http.StatusGone:
		return "the receiver answered 410 Gone"
	case failingFor >= giveUpAfter:
		return "a delivery kept failing for 3 days"
	}
	return ""
}

// pause outlasts the shift, which its own event ends. If it fails, the next retry tries again.
func (f *follower) pause(ctx context.Context, reason string) {
	term := f.consumer.term
	pausing, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	if term.warn(ctx, term.Pause(pausing, f.Webhook.ID, f.Version, reason)) == nil && !f.gaveUp.Swap(true) {
		term.Counters.Pauses.Add(1)
		slog.Warn("a webhook is paused", "webhook", f.Webhook.ID, "reason", reason)
	}
}
