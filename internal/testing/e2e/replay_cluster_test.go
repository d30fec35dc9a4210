//go:build cluster

package e2e

import (
	"net/http"
	"strings"
	"testing"

	"linklog/internal/testing/stacktest"
)

func (i *instance) wipe(droppers ...stacktest.Dropper) {
	for _, drop := range droppers {
		drop(i.t.Context(), i.t, i.flag("namespace"))
	}
}

func TestAReplayBringsBackAClusterThatHasOnlyKafka(t *testing.T) {
	t.Parallel()
	stores := newInstance(t)
	s := stores.serve()
	before := livePast(s)
	s.stop()
	stores.wipe(stacktest.DropScylla, stacktest.DropRedis, stacktest.DropEtcd, stacktest.DropClickHouse)
	stores.run("status").want(t, 1, "is not set up", "project role") // and not "building": it creates no keyspace

	s = stores.node("write,read") // with no projector, only the replay can build the views
	s.get("/v1/stats").want(http.StatusServiceUnavailable)
	s.get("/v1/links").want(http.StatusServiceUnavailable)
	stores.run("status").want(t, 1, "building")

	stores.run("replay", "all").want(t, 0, "links: generation 1 is live", "search: generation 1 is live", "cache: generation 2 is live")
	s.get("/v1/links").want(http.StatusOK, before.link.Key)
	before.isKnownTo(s)
}

func TestARecreatedTopicStopsAReplayAndTheLiveGenerationStays(t *testing.T) {
	t.Parallel()
	stores := newInstance(t)
	s := stores.serve()
	link := s.create(object{"url": "https://example.com/"})
	stores.awaitRow(link.Key, link.Version)
	s.stop()

	stores.wipe(stacktest.DropKafka)
	stores.run("replay", "links").want(t, 1, "--namespace")
	stores.recreateEventTopic()
	stores.run("replay", "links").want(t, 1, "offset 0", "restore")
	stores.produce("links.events", 0, "a stranger's record")
	stores.run("replay", "links").want(t, 1, "the view was built from log", "restore")
	stores.run("status").want(t, 1, "the view was built from log")
	stores.awaitRow(link.Key, link.Version)
}

// recreateEventTopic has a node make the topic, as it would for a new instance, and nothing else.
func (i *instance) recreateEventTopic() {
	eventually(i.t, "the topic is there again", func() bool {
		return strings.Contains(i.with("scylla", "").run("serve", "--listen", "127.0.0.1:0").stderr, "needs ScyllaDB")
	})
}
