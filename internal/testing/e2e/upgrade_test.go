//go:build cluster && compat

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"linklog/internal/web/httpapi"
	"linklog/projections"
)

// A gatedFeature is a request that needs the newest format level.
type gatedFeature struct {
	name    string
	request func(client) answer
	// status is its answer after the upgrade. Before, it is 409.
	status int
}

// gatedFeatures gets a row for each feature that a released node would misread, or stop at.
var gatedFeatures = []gatedFeature{
	{"a viewer's key with an expiry", func(c client) answer {
		return c.post("/v1/keys", object{"account_id": "admin", "role": "viewer", "expires_at": "2099-01-01T00:00:00Z"}, "Idempotency-Key", "viewer")
	}, http.StatusCreated},
	{"a member", func(c client) answer {
		return c.post("/v1/accounts/admin/members", object{"email": "name@example.com"}, "Idempotency-Key", "member")
	}, http.StatusCreated},
	{"the transparency log", func(c client) answer { return c.get("/v1/tlog/key") }, http.StatusConflict}, // afterwards for want of --tlog
	{"a webhook", func(c client) answer {
		return c.post("/v1/webhooks", object{"url": "http://127.0.0.1/hook"}, "Idempotency-Key", "webhook")
	}, http.StatusUnprocessableEntity},
	{"statistics by tag", func(c client) answer { return c.get("/v1/stats?tag=a") }, http.StatusOK},
	{"the feed of clicks", func(c client) answer { return c.get("/v1/clicks") }, http.StatusOK},
	{"a job", func(c client) answer {
		return c.post("/v1/jobs", object{"action": "restore", "filter": object{"keys": []string{"none"}}}, "Idempotency-Key", "job")
	}, http.StatusAccepted},
	{"a restore", func(c client) answer { return c.post("/v1/links/none/restore", nil) }, http.StatusNotFound},
	{"a password", func(c client) answer {
		return c.post("/v1/links", object{"url": "example.com", "password": "secret"}, "Idempotency-Key", "password")
	}, http.StatusCreated},
	{"a rule", func(c client) answer { return c.post("/v1/links", waysTo("example.com/tablet")[0]) }, http.StatusCreated},
	{"reuse", func(c client) answer {
		return c.post("/v1/links", object{"url": "https://example.com/reused", "reuse": true})
	}, http.StatusCreated},
	{"links_only", func(c client) answer {
		return c.post("/v1/domains", object{"host": "only.example", "links_only": true})
	}, http.StatusCreated},
	{"the default domain", func(c client) answer {
		return c.do(http.MethodPatch, "/v1/domains/default", object{"assetlinks": []object{}})
	}, http.StatusOK},
	{"a wider key", func(c client) answer {
		return c.post("/v1/links", object{"url": "example.com", "custom_alias": "docs/setup.sh"}, "Idempotency-Key", "wider")
	}, http.StatusCreated},
}

// releasedWrites has a step for each kind of event of the released build. Either build must read what the other writes.
func releasedWrites(c client, name string) httpapi.Link {
	writer, account := c.newAccount("writer")
	c.do(http.MethodPatch, "/v1/accounts/"+account, object{"name": name}).want(http.StatusOK)
	c.post("/v1/domains", object{"host": name + ".example"}).want(http.StatusCreated)
	c.do(http.MethodPatch, "/v1/domains/"+name+".example", object{"home_url": "https://example.com/home"}).want(http.StatusOK)
	key := decode[httpapi.Key](c.post("/v1/keys", object{"account_id": account, "role": "auditor"}).want(http.StatusCreated))
	c.do(http.MethodDelete, "/v1/keys/"+key.ID, nil).want(http.StatusNoContent)

	fields := fieldsOf(name)
	link := decode[httpapi.Link](writer.post("/v1/links", fields, "Idempotency-Key", name).want(http.StatusCreated))
	c.reportFrom("192.0.2.1", link.ShortURL, "spam", "junk").want(http.StatusOK)
	c.post("/v1/reports/"+link.Key+"/dismiss", object{}).want(http.StatusOK)
	c.post("/v1/links/"+link.Key+"/suspend", object{"reason": "a test"}).want(http.StatusOK)
	c.post("/v1/links/"+link.Key+"/reinstate", object{}).want(http.StatusOK)
	c.do(http.MethodDelete, "/v1/links/"+writer.create(fields).Key, nil).want(http.StatusNoContent)
	return link
}

func fieldsOf(name string) object {
	return object{"url": "https://example.com/" + name, "title": name, "tags": []string{"a"}, "expires_at": "2099-01-01T00:00:00Z"}
}

// wantRepeated sends a create and a batch to one node, and their retries to another, which must give the same links.
func wantRepeated(t *testing.T, name string, first, second *server) {
	t.Helper()
	keys := func(s *server) [2]string {
		link := decode[httpapi.Link](s.post("/v1/links", fieldsOf(name), "Idempotency-Key", name).want(http.StatusCreated))
		batch := s.post("/v1/batches", object{"links": []object{fieldsOf(name)}}, "Idempotency-Key", name+"-batch").want(http.StatusOK)
		return [2]string{link.Key, decode[batchAnswer](batch).Items[0].Link.Key}
	}
	if made, repeated := keys(first), keys(second); made != repeated {
		t.Errorf("%s: the requests made %v, and their retries %v", name, made, repeated)
	}
}

func TestTheReleasedBuildSharesAClusterWithThisOneUntilTheUpgrade(t *testing.T) {
	t.Parallel()
	stores := newInstance(t)
	released := stores.released()
	first := released.node("all")
	first.settle()
	released.with("region", "away").node("project").stop()
	traffic := startTraffic(t, first)
	defer traffic.stop() // before the nodes

	t.Log("both builds serve, write and project")
	second := stores.node("all")
	traffic.use(first, second)
	stores.run("status").want(t, 0, "Format level 1", "linklog upgrade")
	for _, feature := range gatedFeatures {
		t.Log(feature.name)
		feature.request(second.client).want(http.StatusConflict, "upgrade_pending", "linklog upgrade")
	}
	byReleased, byNew := releasedWrites(first.client, "released"), releasedWrites(second.client, "new")
	traffic.visit(second, byReleased)
	traffic.visit(first, byNew)
	wantRepeated(t, "forth", first, second)
	wantRepeated(t, "back", second, first)

	t.Log("the released build follows what only this one writes at level 1")
	second.post("/v1/accounts", object{"name": "claimed"}, "Idempotency-Key", "account").want(http.StatusCreated)
	stores.run("settings", "set", "raw-click-retention", "100d").want(t, 0)
	stores.run("replay", "all").want(t, 0, "links: generation 2 is live", "search: generation 2 is live", "clicks: generation 2 is live")
	traffic.use(first, second)
	stores.run("upgrade", "--yes").want(t, 1, "older linklog is still running", "consumer group", "linklog.links")

	t.Log("the new build runs alone, and then a node goes back")
	traffic.use(second)
	first.stop()
	traffic.use(second)
	second.settle()
	back := released.node("all")
	traffic.use(back)
	second.stop()
	traffic.use(back)
	traffic.visit(back, byNew)
	back.settle()
	released.run("replay", "all", "--verify").want(t, 0)
	released.run("audit", "verify").want(t, 0)

	t.Log("the upgrade")
	last := stores.node("all")
	traffic.use(last)
	back.stop()
	if live := last.liveOf(projections.Search); live.Schema != 1 {
		t.Errorf("before the upgrade, search is %+v", live)
	}
	stores.run("upgrade").want(t, 1, "--yes")
	stores.run("upgrade", "--yes").want(t, 0, "from 1 to 2", "_linklog_away")
	stores.run("upgrade").want(t, 0, "already")
	for _, feature := range gatedFeatures {
		t.Log(feature.name)
		feature.request(last.client).want(feature.status)
	}
	for _, role := range []string{"read", "write", "project", "scan"} {
		released.run("serve", "--listen", "127.0.0.1:0", "--role", role).want(t, 1, "schema version 2", "upgrade linklog")
	}
	released.with("region", "away").run("serve", "--listen", "127.0.0.1:0", "--role", "read").want(t, 1, "schema version 2", "upgrade linklog")
	traffic.use(last)
	last.until("search has its index", func() (bool, any) {
		live := last.liveOf(projections.Search)
		return live.Schema == projections.IndexedText, live
	})
	traffic.wantNothingLost(last)
	stores.run("status").want(t, 0, "Format level 2.")
	stores.run("replay", "all", "--verify").want(t, 0)
}

// A traffic keeps creating a link on one node, editing it on the next and visiting it there. Every answer must be a success.
type traffic struct {
	t      *testing.T
	stop   func()
	visits atomic.Int64

	mu    sync.Mutex // held for a whole round
	nodes []*server
	links []httpapi.Link
}

func startTraffic(t *testing.T, nodes ...*server) *traffic {
	ctx, cancel := context.WithCancel(t.Context())
	var worker sync.WaitGroup
	tr := &traffic{t: t, nodes: nodes, stop: func() { cancel(); worker.Wait() }}
	worker.Go(func() {
		const pause, maxRounds = 100 * time.Millisecond, 5000
		for n := 0; n < maxRounds && ctx.Err() == nil && !t.Failed(); n++ {
			tr.round(n)
			time.Sleep(pause)
		}
	})
	return tr
}

func (tr *traffic) round(n int) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	creator, editor := tr.nodes[n%len(tr.nodes)], tr.nodes[(n+1)%len(tr.nodes)]
	link := httpapi.Link{Key: fmt.Sprint("traffic", n), URL: fmt.Sprint("https://example.com/edited/", n)}
	created := creator.post("/v1/links", object{"url": "https://example.com/", "custom_alias": link.Key})
	edited := editor.do(http.MethodPatch, "/v1/links/"+link.Key, object{"url": link.URL})
	if created.status != http.StatusCreated || edited.status != http.StatusOK {
		tr.t.Errorf("commands were answered with %s and %s", created.body, edited.body)
		return
	}
	tr.visit(editor, link)
	tr.links = append(tr.links, link)
}

func (tr *traffic) visit(s *server, link httpapi.Link) {
	if a := s.visit(link.Key); a.header.Get("Location") != link.URL {
		tr.t.Errorf("%s answered %d and %q for %s, want %q", s.url, a.status, a.header.Get("Location"), link.Key, link.URL)
	}
	tr.visits.Add(1)
}

// use moves the traffic to some nodes, and returns once each has had its share. The others can then be stopped.
func (tr *traffic) use(nodes ...*server) {
	tr.t.Helper()
	tr.mu.Lock()
	tr.nodes = nodes
	goal := len(tr.links) + 3*len(nodes)
	tr.mu.Unlock()
	eventually(tr.t, "the nodes have had traffic", func() bool {
		tr.mu.Lock()
		defer tr.mu.Unlock()
		return len(tr.links) >= goal || tr.t.Failed()
	})
	if tr.t.Failed() {
		tr.t.FailNow()
	}
}

// wantNothingLost ends the traffic, and looks for each of its links and clicks.
func (tr *traffic) wantNothingLost(s *server) {
	tr.t.Helper()
	tr.stop()
	for _, link := range tr.links {
		tr.visit(s, link)
	}
	s.statsOnce("/v1/stats", tr.visits.Load())
}
