//go:build cluster

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"linklog/events"
	"linklog/internal/audit"
	"linklog/internal/testing/stacktest"
	"linklog/internal/web/httpapi"
	"linklog/projections"
)

// A fleet is two write nodes and two read nodes, with projectors beside them.
type fleet struct {
	stores           *instance
	writers, readers []*server
}

func startFleet(t *testing.T) fleet {
	stores := newInstance(t)
	stores.launch("project")
	f := fleet{stores: stores}
	for range 2 {
		f.writers = append(f.writers, stores.with("clickhouse", "").launch("write"))
		f.readers = append(f.readers, stores.launch("read"))
	}
	for _, s := range slices.Concat(f.writers, f.readers) {
		s.awaitReady()
	}
	return f
}

func TestNodesInSeparateProcessesActAsOne(t *testing.T) {
	if !stacktest.Long { // which holds nodes to a second, and so needs the machine to itself
		t.Parallel()
	}
	f := startFleet(t)
	for _, story := range []struct {
		name string
		tell func(fleet, *testing.T)
	}{
		{"an alias race has one winner", fleet.aliasRace},
		{"racing edits append few records", fleet.racingEdits},
		{"a new link redirects on the other nodes at the first try", fleet.firstVisit},
		{"a suspension holds everywhere within a second", fleet.suspension},
		{"a rate is shared", fleet.sharedRate},
		{"generated keys have no duplicate", fleet.distinctKeys},
	} {
		t.Run(story.name, func(t *testing.T) { story.tell(f, t) })
	}
}

// writer takes turns among the write nodes.
func (f fleet) writer(t *testing.T, turn int) client {
	return client{t: t, url: f.writers[turn%len(f.writers)].url, key: adminKey}
}

func (f fleet) visitors(t *testing.T) (clients []client) {
	for _, s := range f.readers {
		clients = append(clients, client{t: t, url: s.url})
	}
	return clients
}

func (f fleet) aliasRace(t *testing.T) {
	for round := range 20 {
		alias := fmt.Sprint("raced-", round)
		answers := atOnce(10, func(i int) answer {
			return f.writer(t, i).post("/v1/links", object{"url": fmt.Sprint("https://example.com/", i), "custom_alias": alias})
		})
		winner := slices.IndexFunc(answers, func(a answer) bool { return a.status == http.StatusCreated })
		for i, a := range answers {
			if i != max(winner, 0) {
				a.want(http.StatusConflict)
			}
		}
		for _, visitor := range f.visitors(t) {
			visitor.visit(alias).wantRedirect(fmt.Sprint("https://example.com/", winner))
		}
	}
}

func (f fleet) racingEdits(t *testing.T) {
	const edits = 100
	records := func() int64 {
		var report audit.Report
		if err := json.Unmarshal([]byte(f.stores.run("audit", "verify", "--json").want(t, 0).stdout), &report); err != nil {
			t.Fatal(err)
		}
		return report.Records
	}
	link, before := f.writer(t, 0).create(object{"url": "https://example.com/"}), records()
	answers := atOnce(edits, func(i int) answer {
		for { // on a busy machine, an edit's wait for its turn may end
			a := f.writer(t, i).do(http.MethodPatch, "/v1/links/"+link.Key, object{"title": fmt.Sprint(i)})
			if !strings.Contains(a.body, "too many changes") {
				return a
			}
		}
	})
	for _, a := range answers {
		a.want(http.StatusOK)
	}
	appended := records() - before
	t.Logf("%d edits appended %d records", edits, appended)
	if appended < edits || appended > 3*edits {
		t.Error("that is not 1 to 3 for each")
	}
}

func (f fleet) firstVisit(t *testing.T) {
	for i := range 200 {
		url := fmt.Sprint("https://example.com/new/", i)
		link := f.writer(t, i).create(object{"url": url})
		for _, visitor := range f.visitors(t) {
			visitor.visit(link.Key).wantRedirect(url)
		}
	}
}

func (f fleet) suspension(t *testing.T) {
	for turn := range 10 {
		stacktest.Within(t, time.Second, func() time.Duration { return f.timeToSuspend(t, turn) })
	}
}

// timeToSuspend is from the answer to the suspension of a cached link until no node redirects it.
func (f fleet) timeToSuspend(t *testing.T, turn int) time.Duration {
	link := f.writer(t, turn).create(object{"url": "https://example.com/"})
	for _, visitor := range f.visitors(t) {
		visitor.visit(link.Key).wantRedirect(link.URL)
	}
	f.writer(t, turn+1).post("/v1/links/"+link.Key+"/suspend", object{}).want(http.StatusOK)
	answered := time.Now()
	for _, visitor := range f.visitors(t) {
		eventually(t, "the suspension holds", func() bool { return visitor.visit(link.Key).status == http.StatusForbidden })
	}
	return time.Since(answered)
}

func (f fleet) sharedRate(t *testing.T) {
	account, id := f.writer(t, 0).newAccount("writer")
	f.writer(t, 0).do(http.MethodPatch, "/v1/accounts/"+id, object{"creations_per_minute": 1}).want(http.StatusOK)
	other := f.writer(t, 1).as(account.key)
	other.settle(projections.Links)
	account.create(object{"url": "https://example.com/"})
	other.post("/v1/links", object{"url": "https://example.com/"}).want(http.StatusTooManyRequests)
}

func (f fleet) distinctKeys(t *testing.T) {
	const perBatch = 1000
	total := 4000
	if stacktest.Long {
		total = 100_000
	}
	batch := object{"links": slices.Repeat([]object{{"url": "https://example.com/"}}, perBatch)}
	seen := make(map[string]bool, total)
	for len(seen) < total {
		for _, a := range atOnce(len(f.writers), func(i int) answer { return f.writer(t, i).post("/v1/batches", batch) }) {
			for _, item := range decode[struct{ Items []struct{ Link httpapi.Link } }](a.want(http.StatusOK)).Items {
				if key := item.Link.Key; key == "" || seen[key] {
					t.Fatalf("after %d keys came %q: %.500s", len(seen), key, a.body)
				}
				seen[item.Link.Key] = true
			}
		}
	}
}

// aliasIn returns an alias whose stream is in a partition of the tests' two.
func aliasIn(p events.Partition, prefix string) string {
	for n := 0; ; n++ {
		if alias := fmt.Sprint(prefix, n); (events.LinkID{Key: alias}).Stream().Partition(2) == p {
			return alias
		}
	}
}

func TestAProjectNodeTakesOverFromOneThatIsKilled(t *testing.T) {
	t.Parallel()
	stores := newInstance(t)
	dying, writer := stores.node("project"), stores.node("write")
	projected := func(prefix string) {
		for p := range events.Partition(2) {
			link := writer.create(object{"url": "https://example.com/", "custom_alias": aliasIn(p, prefix)})
			stores.awaitRow(link.Key, link.Version)
		}
	}
	projected("before")
	stores.node("project")
	dying.kill()
	projected("after")
}
