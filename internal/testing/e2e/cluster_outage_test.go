//go:build cluster

package e2e

import (
	"net/http"
	"testing"

	"linklog/internal/testing/stacktest"
)

func TestAReadNodeStartsWhileKafkaIsAwayAndSendsItsClicksLater(t *testing.T) {
	t.Parallel()
	stores := newInstance(t)
	home := stores.node("all")
	link := home.create(object{"url": "https://example.com/"})
	stores.awaitRow(link.Key, link.Version)

	cutOff, kafka := stores.proxied("kafka")
	cutOff = cutOff.with("data", t.TempDir())
	kafka.Cut()
	first := cutOff.serve("--role", "read")
	first.visit(link.Key).wantRedirect(link.URL)
	first.stop()
	second := cutOff.serve("--role", "read")
	second.visit(link.Key).wantRedirect(link.URL)

	kafka.Restore()
	home.statsOnce("/v1/links/"+link.Key+"/stats", 2)
	home.post("/v1/links/"+link.Key+"/suspend", object{}).want(http.StatusOK)
	second.settle()
	second.visit(link.Key).want(http.StatusForbidden)
}

func TestASilentClickHouseIsGivenUpOnAndTakenBack(t *testing.T) {
	t.Parallel()
	stores, clickHouse := newInstance(t).proxied("clickhouse")
	s := stores.node("all")
	link := s.create(object{"url": "https://example.com/"})
	s.visit(link.Key).wantRedirect(link.URL)
	s.statsOnce("/v1/links/"+link.Key+"/stats", 1)

	clickHouse.Mute()
	s.visit(link.Key).wantRedirect(link.URL)
	s.get("/v1/links/" + link.Key + "/stats").want(http.StatusServiceUnavailable)
	s.awaitLog("ClickHouse is away")
	s.create(object{"url": "https://example.com/meanwhile"})

	clickHouse.Restore()
	s.statsOnce("/v1/links/"+link.Key+"/stats", 2)
}

func TestARegionFollowsHomeRedirectsWhileCutOffAndCatchesUp(t *testing.T) {
	t.Parallel()
	stores := newInstance(t)
	home := stores.node("all")
	visited, unvisited := home.create(object{"url": "https://example.com/visited"}), home.create(object{"url": "https://example.com/unvisited"})

	region, toHome := stores.with("region", "away").with("redis", stacktest.StartRedis(t).Addr), []*stacktest.Proxy{}
	for _, store := range []string{"kafka", "etcd", "clickhouse"} {
		var proxy *stacktest.Proxy
		region, proxy = region.proxied(store)
		toHome = append(toHome, proxy)
	}
	away := region.node("read,project", "--no-warm-up")
	away.visit(visited.Key).wantRedirect(visited.URL)
	region.awaitRow(unvisited.Key, unvisited.Version)

	for _, proxy := range toHome {
		proxy.Cut()
	}
	away.awaitLog("not following the event log")
	home.post("/v1/links/"+visited.Key+"/suspend", object{}).want(http.StatusOK)
	missed := home.create(object{"url": "https://example.com/missed"})
	away.visit(visited.Key).wantRedirect(visited.URL)
	away.visit(unvisited.Key).wantRedirect(unvisited.URL)
	away.visit(missed.Key).want(http.StatusNotFound)

	for _, proxy := range toHome {
		proxy.Restore()
	}
	away.settle()
	away.visit(visited.Key + "+").want(http.StatusForbidden)
	away.visit(missed.Key).wantRedirect(missed.URL)
	region.awaitRow(missed.Key, missed.Version)
	home.statsOnce("/v1/stats", 4)
}
