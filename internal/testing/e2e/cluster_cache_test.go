//go:build cluster

package e2e

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"linklog/internal/testing/stacktest"
	"linklog/internal/web/httpapi"
)

// withOwnRedis returns an instance whose Redis the test may flush and kill.
func withOwnRedis(t *testing.T) (*instance, *stacktest.Redis) {
	redis := stacktest.StartRedis(t)
	return newInstance(t).with("redis", redis.Addr), redis
}

func evict(t *testing.T, redis *stacktest.Redis) {
	t.Helper()
	if err := redis.Client.FlushAll(t.Context()).Err(); err != nil {
		t.Fatal(err)
	}
}

// settledLink is in ScyllaDB and nowhere else, and no node is running.
func settledLink(stores *instance, redis *stacktest.Redis) httpapi.Link {
	s := stores.node("all")
	link := s.create(object{"url": "https://example.com/settled"})
	stores.awaitRow(link.Key, link.Version)
	s.stop()
	evict(stores.t, redis)
	return link
}

// A slowRead holds back ScyllaDB's answers with a link's row, and counts the requests for it.
type slowRead struct {
	requests atomic.Int64
	held     atomic.Bool
	release  func()
}

// slowReader returns a read node whose reads of the link are slow.
func slowReader(stores *instance, link httpapi.Link) (*server, *slowRead) {
	released := make(chan struct{})
	read := &slowRead{release: sync.OnceFunc(func() { close(released) })}
	behind, proxy := stores.proxied("scylla")
	proxy.Tap(
		func(request []byte) { read.requests.Add(int64(bytes.Count(request, []byte("link//"+link.Key)))) },
		func(answer []byte) {
			if bytes.Contains(answer, []byte(link.URL)) {
				read.held.Store(true)
				<-released
			}
		})
	s := behind.node("read", "--no-warm-up")
	stores.t.Cleanup(read.release)
	return s, read
}

func TestAThousandFirstVisitsCauseOneReadOnEachNode(t *testing.T) {
	stores, redis := withOwnRedis(t)
	link := settledLink(stores, redis)
	for node := range 2 {
		evict(t, redis) // or the second node would need no read at all
		s, read := slowReader(stores, link)
		visitors := connect(t, s, 1000)
		for _, conn := range visitors {
			fmt.Fprintf(conn, "GET /%s HTTP/1.1\r\nHost: %s\r\n\r\n", link.Key, conn.RemoteAddr())
		}
		read.release()
		for _, conn := range visitors {
			if response, err := http.ReadResponse(bufio.NewReader(conn), nil); err != nil || response.Header.Get("Location") != link.URL {
				t.Fatalf("got %v, %v", response, err)
			}
			_ = conn.Close()
		}
		if got := read.requests.Load(); got != 1 {
			t.Errorf("node %d read the link %d times", node, got)
		}
	}
}

func connect(t *testing.T, s *server, n int) (conns []net.Conn) {
	for range n {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		conns = append(conns, conn)
	}
	return conns
}

func TestASlowFillThatRacesASuspensionAndAnEvictionRevivesNothing(t *testing.T) {
	stores, redis := withOwnRedis(t)
	link := settledLink(stores, redis)
	writer, bystander := stores.node("write,project"), stores.node("read")
	slow, read := slowReader(stores, link)

	visited := make(chan answer)
	go func() { visited <- slow.visit(link.Key) }()
	eventually(t, "ScyllaDB has answered with the active link", read.held.Load)
	writer.post("/v1/links/"+link.Key+"/suspend", object{}).want(http.StatusOK)
	stores.awaitRow(link.Key, link.Version+1)
	evict(t, redis)
	read.release()
	<-visited // it began before the suspension, and may have either answer

	for _, s := range []*server{slow, bystander, stores.node("read")} {
		s.settle()
		s.visit(link.Key).want(http.StatusForbidden)
	}
}

func TestARedisRestoredFromAnOldDumpRevivesNothing(t *testing.T) {
	t.Parallel()
	stores, redis := withOwnRedis(t)
	writer, warm, cold := stores.node("write,project"), stores.node("read"), stores.node("read")
	link := writer.create(object{"url": "https://example.com/"})
	warm.visit(link.Key).wantRedirect(link.URL)
	if err := redis.Client.Save(t.Context()).Err(); err != nil {
		t.Fatal(err)
	}
	writer.post("/v1/links/"+link.Key+"/suspend", object{}).want(http.StatusOK)
	stores.awaitRow(link.Key, link.Version+1)
	warm.settle()
	cold.settle()
	writer.stop()

	redis.Kill()
	redis.Start()
	var dumped []string
	eventually(t, "Redis has loaded the link", func() bool {
		dumped = redis.Client.Keys(t.Context(), "*"+link.Key).Val()
		return len(dumped) == 1
	})
	old := redis.Client.Get(t.Context(), dumped[0]).Val()
	if !strings.Contains(old, link.URL) || strings.Contains(old, "suspension") {
		t.Fatalf("the dump does not hold the active link: %s", old)
	}
	for _, s := range []*server{warm, cold, stores.node("read")} {
		redis.Client.Set(t.Context(), dumped[0], old, time.Minute) // each node mends the entry for the next
		s.visit(link.Key).want(http.StatusForbidden)
	}
}

func TestCreatesAndRedirectsGoOnWhileRedisEtcdAndClickHouseAreAway(t *testing.T) {
	t.Parallel()
	stores, redis := newInstance(t).with("redis-timeout", "250ms").proxied("redis")
	stores, etcd := stores.proxied("etcd")
	stores, clickHouse := stores.proxied("clickhouse")
	writer, reader := stores.node("write,project"), stores.node("read")
	limited, _ := writer.newAccount("writer")
	before := limited.create(object{"url": "https://example.com/before"})

	redis.Mute()
	etcd.Cut()
	clickHouse.Cut()
	reader.visit(before.Key).wantRedirect(before.URL)
	for i := range 20 {
		link := limited.create(object{"url": fmt.Sprint("https://example.com/", i)})
		eventually(t, "the link redirects", func() bool { return reader.visit(link.Key).header.Get("Location") == link.URL })
	}
	writer.awaitLog("Redis is away")

	redis.Cut()
	newcomer := stores.node("read", "--no-warm-up", "--start-without", "redis,etcd,clickhouse")
	newcomer.visit(before.Key).wantRedirect(before.URL)

	redis.Restore()
	etcd.Restore()
	clickHouse.Restore()
	writer.awaitLog("Redis is back")
	newcomer.statsOnce("/v1/links/"+before.Key+"/stats", 2)
}
