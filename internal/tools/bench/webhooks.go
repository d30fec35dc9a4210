//go:build linux

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"
)

// idleWebhooks compares a node that has none with one that has 1,000, each for the events and clicks of an account without links.
func (b *bench) idleWebhooks(ctx context.Context) error {
	const webhooks = 1000
	var received atomic.Int64
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { received.Add(1) }))
	defer receiver.Close()
	var nodes [2]node
	for i := range nodes {
		n, err := b.startEmbedded(ctx, serverCore, fmt.Sprint("data-", i), "--webhook-allow", "127.0.0.1")
		if err != nil {
			return err
		}
		defer n.stop()
		if nodes[i], err = n, n.seed(ctx, 0, usualLoad.links); err != nil {
			return err
		}
	}
	if err := nodes[1].addIdleWebhooks(ctx, webhooks, receiver.URL); err != nil {
		return err
	}
	if err := nodes[1].awaitQuiet(ctx); err != nil { // a new webhook is active before it has found its place in each partition
		return err
	}
	rates, err := alternate(b.rounds, b.countedPerCPUSecond(ctx, nodes[0], usualLoad), b.countedPerCPUSecond(ctx, nodes[1], usualLoad))
	if err != nil {
		return err
	}
	if received.Load() > 0 {
		return fmt.Errorf("idle webhooks were sent %d deliveries", received.Load())
	}
	b.note("idle webhooks: redirects per CPU second", "with none %.0f, with 1,000 %.0f", rates[0], rates[1])
	b.atLeast("1,000 idle webhooks / none", rates[1]/rates[0], 0.95)
	return nil
}

// addIdleWebhooks waits until the node is delivering all of them.
func (n node) addIdleWebhooks(ctx context.Context, count int, url string) error {
	for range count {
		var account struct{ ID string }
		answer, err := n.call(ctx, http.MethodPost, "/v1/accounts", []byte(`{"name": "Idle"}`))
		if err == nil {
			err = json.Unmarshal(answer, &account)
		}
		if err == nil {
			_, err = n.call(ctx, http.MethodPost, "/v1/webhooks", fmt.Appendf(nil, `{"url": %q, "events": ["link", "link.clicked"], "account_id": %q}`, url, account.ID))
		}
		if err != nil {
			return err
		}
	}
	return n.await(ctx, time.Second, func() error {
		active, err := n.metric(ctx, `linklog_webhook_endpoints{status="active"}`)
		if err == nil && int(active) != count {
			err = fmt.Errorf("%.0f of %d webhooks are active", active, count)
		}
		return err
	})
}

// awaitQuiet waits for a second in which the node uses under a tenth of a core.
func (n node) awaitQuiet(ctx context.Context) error {
	before := math.Inf(-1)
	return n.await(ctx, time.Second, func() error {
		now := n.cpu()
		used := now - before
		if before = now; used >= 0.1 {
			return fmt.Errorf("the node still uses %.2f of a core", used)
		}
		return nil
	})
}
