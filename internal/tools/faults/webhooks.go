//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	"linklog/internal/web/httpapi"
)

// A receiver takes a webhook's deliveries, and refuses one now and then.
type receiver struct {
	*httptest.Server

	mu                sync.Mutex
	requests, repeats int
	// lastRequest tells a backlog from a loss.
	lastRequest time.Time
	// versions has the last of each link's events, and clicks the ids of its clicks, by key.
	versions map[string]int64
	clicks   map[string]map[string]bool
	disorder error
}

func (to *receiver) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	const refuseEvery = 300
	var message struct {
		Data struct {
			Link   *httpapi.Link
			Clicks []struct{ ID, Key string }
		}
	}
	err := json.NewDecoder(r.Body).Decode(&message)
	to.mu.Lock()
	defer to.mu.Unlock()
	to.lastRequest = time.Now()
	if to.requests++; err != nil || to.requests%refuseEvery == 0 {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	if link := message.Data.Link; link != nil {
		to.takeEvent(link.Key, link.Version)
	}
	for _, click := range message.Data.Clicks {
		if to.clicks[click.Key] == nil {
			to.clicks[click.Key] = map[string]bool{}
		}
		to.clicks[click.Key][click.ID] = true
	}
}

func (to *receiver) takeEvent(key string, version int64) {
	last := to.versions[key]
	if version > last+1 {
		to.disorder = fmt.Errorf("version %d of %s came after %d", version, key, last)
	} else if version <= last {
		to.repeats++
	}
	to.versions[key] = max(last, version)
}

// addWebhook returns once a test has been delivered, so that the webhook has its positions before any clock is shifted.
func (r *run) addWebhook(ctx context.Context) error {
	r.receiver = &receiver{versions: map[string]int64{}, clicks: map[string]map[string]bool{}}
	r.receiver.Server = httptest.NewServer(r.receiver)
	var hook httpapi.Webhook
	a, err := r.writers[0].call(ctx, http.MethodPost, "/v1/webhooks", fmt.Sprintf(`{"url": %q, "events": ["link", "link.clicked"]}`, r.receiver.URL))
	if err != nil || a.status != http.StatusCreated || json.Unmarshal(a.body, &hook) != nil {
		return errors.Join(err, fmt.Errorf("no webhook can be made: %s", a.body))
	}
	if _, err := r.writers[0].call(ctx, http.MethodPost, "/v1/webhooks/"+hook.ID+"/test", ""); err != nil {
		return err
	}
	return r.await(ctx, func() error {
		deliveries, err := r.writers[0].get(ctx, "/v1/webhooks/"+hook.ID+"/deliveries")
		if err == nil && !strings.Contains(string(deliveries), `"delivered":true`) {
			return errors.New("the webhook's test is not delivered")
		}
		return err
	})
}

func (r *run) checkDelivered(ctx context.Context, l *ledger) {
	to := r.receiver
	began := time.Now()
	err := r.await(ctx, func() error { return to.lacks(l) })
	to.mu.Lock()
	defer to.mu.Unlock()
	if err := errors.Join(err, to.disorder); err != nil {
		r.violated(delivered, "%v; the last delivery came %.0f s ago", err, time.Since(to.lastRequest).Seconds())
	}
	r.note("webhook deliveries", "%d, with %d repeated events, awaited for %.0f s", to.requests, to.repeats, time.Since(began).Seconds())
}

// lacks leaves out the links with a visit limit, which bots visit too.
func (to *receiver) lacks(l *ledger) error {
	to.mu.Lock()
	defer to.mu.Unlock()
	for key := range l.links {
		if version, clicks := to.versions[key], int64(len(to.clicks[key])); version != l.last(key).version || clicks != l.clicks[key] {
			return fmt.Errorf("%s is delivered up to version %d of %d, and with %d clicks of %d", key, version, l.last(key).version, clicks, l.clicks[key])
		}
	}
	return nil
}
