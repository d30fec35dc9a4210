//go:build cluster

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"linklog/events"
	"linklog/internal/testing/stacktest"
)

// refusesToServe checks that a node ends within 15 seconds, says the phrases, and repeats no password.
func (i *instance) refusesToServe(t *testing.T, phrases ...string) {
	t.Helper()
	stacktest.Within(t, 15*time.Second, func() time.Duration {
		began := time.Now()
		ended := run(t, append([]string{"serve", "--listen", "127.0.0.1:0", "--log-level", "debug"}, i.stores...)...).want(t, 1, phrases...)
		if strings.Contains(ended.stdout+ended.stderr, "-secret") {
			t.Errorf("a password was repeated: %s", ended.stderr)
		}
		return time.Since(began)
	})
}

func TestAWrongFlagIsNamedWithItsStore(t *testing.T) {
	t.Parallel()
	stores := newInstance(t)
	stores.node("all").stop()
	var checks sync.WaitGroup
	check := func(name string, wrong *instance, phrases ...string) {
		wrong = wrong.with("data", t.TempDir())
		checks.Go(func() { t.Run(name, func(t *testing.T) { wrong.refusesToServe(t, phrases...) }) })
	}
	for flag, name := range storeNames {
		silent, proxy := stores.proxied(flag)
		proxy.Mute()
		check(flag+" is not given", stores.with(flag, ""), name, "--"+flag)
		check(flag+" refuses connections", stores.with(flag, stacktest.FreeAddr(t)), name, "--"+flag)
		check(flag+" never answers", silent, name, "--"+flag)
	}
	guarded := map[string]string{
		"kafka": stacktest.Endpoint(t, "LINKLOG_TEST_KAFKA_SASL").Addrs[0],
		"redis": stacktest.StartRedis(t, "user default off", "user linklog on >"+stacktest.Password+" ~* +@all").Addr,
	}
	for flag, addr := range guarded {
		anonymous := stores.with(flag, addr)
		check(flag+" gets no password", anonymous, storeNames[flag], "--"+flag+"-user")
		wrong := anonymous.with(flag+"-user", stacktest.User).with(flag+"-password", "wrong-secret")
		check(flag+" gets a wrong password", wrong, storeNames[flag], "--"+flag+"-password")
	}
	check("clickhouse gets a wrong password", stores.with("clickhouse-user", stacktest.User).with("clickhouse-password", "wrong-secret"),
		"ClickHouse", "--clickhouse-password")
	checks.Wait()
}

func TestAStopDuringTheStartIsCleanAndBlamesNoStore(t *testing.T) {
	t.Parallel()
	stores := newInstance(t)
	for flag := range storeNames {
		behind, proxy := stores.proxied(flag)
		var asked atomic.Bool
		proxy.Tap(func([]byte) { asked.Store(true) }, func([]byte) {})
		proxy.Mute()
		s := behind.spawn()
		eventually(t, "the node asks "+flag, asked.Load)
		s.stop()
		if log := s.stderr.String(); strings.Contains(log, "--"+flag) {
			t.Errorf("%s was blamed: %s", flag, log)
		}
	}
}

func TestANodeSignsInOverTLS(t *testing.T) {
	t.Parallel()
	certificate := stacktest.NewCertificate(t)
	stores := newInstance(t).
		with("kafka", stacktest.Endpoint(t, "LINKLOG_TEST_KAFKA_SASL").Addrs[0]).
		with("kafka-sasl", "scram-sha-256").with("kafka-user", stacktest.User).with("kafka-password", stacktest.Password).
		with("redis", stacktest.StartRedis(t, "requirepass "+stacktest.Password).Addr).with("redis-password", stacktest.Password).
		with("clickhouse-user", stacktest.User).with("clickhouse-password", stacktest.Password)
	for _, flag := range []string{"scylla", "redis", "etcd", "clickhouse"} { // a broker would send its clients past a proxy
		stores = stores.with(flag, stacktest.NewProxy(t, stores.flag(flag), certificate.Server).Addr).
			with(flag+"-tls-ca", certificate.CertFile).with(flag+"-tls-cert", certificate.CertFile).with(flag+"-tls-key", certificate.KeyFile)
	}
	s := stores.node("all", "--log-level", "debug")
	link := s.create(object{"url": "https://example.com/"})
	s.visit(link.Key).wantRedirect(link.URL)
	s.statsOnce("/v1/links/"+link.Key+"/stats", 1)
	s.stop()
	if log := s.stderr.String(); strings.Contains(log, stacktest.Password) {
		t.Errorf("a password is in the log: %s", log)
	}
}

func TestAnUndecodableEventStopsItsPartitionAndSaysWhere(t *testing.T) {
	t.Parallel()
	stores := newInstance(t)
	projector, writer := stores.node("project"), stores.node("write")
	writer.create(object{"url": "https://example.com/"})
	stopped := 1 - events.InstanceStream.Partition(2)

	position := fmt.Sprintf("%d:%d", stopped, stores.produce("links.events", int32(stopped), "not Avro"))
	projector.awaitLog("projection stopped", "record "+position, "linklog void "+position)
	projector.get("/readyz").want(http.StatusServiceUnavailable, "stopped")
	writer.post("/v1/links", object{"url": "https://example.com/", "custom_alias": aliasIn(stopped, "stopped")}).want(http.StatusServiceUnavailable)

	link := writer.create(object{"url": "https://example.com/", "custom_alias": aliasIn(1-stopped, "spared")})
	stores.awaitRow(link.Key, link.Version)
}

func TestAnUndecodableClickIsLoggedWithItsPositionAndPassedOver(t *testing.T) {
	t.Parallel()
	stores := newInstance(t)
	s := stores.node("all")
	link := s.create(object{"url": "https://example.com/", "custom_alias": aliasIn(1, "clicked")})
	offset := stores.produce("analytics.clicks", 1, "not Avro")
	s.visit(link.Key).wantRedirect(link.URL)
	s.statsOnce("/v1/links/"+link.Key+"/stats", 1)
	s.awaitLog("passed over a click", fmt.Sprintf("position=1:%d", offset))
}
