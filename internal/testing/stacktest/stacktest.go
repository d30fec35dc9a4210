//go:build cluster

package stacktest

import (
	"context"
	"crypto/rand"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/gocql/gocql"
	goredis "github.com/redis/go-redis/v9"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"linklog/internal/platform/endpoint"
)

// The account that the stack's servers know, where they ask for one.
const (
	User     = "linklog"
	Password = "stack-secret"
)

// Timeout bounds a wait for something that must happen, even on a busy machine.
const Timeout = time.Minute

// Endpoint returns the servers that a variable names, and fails the test if it names none.
func Endpoint(t testing.TB, variable string) endpoint.Endpoint {
	t.Helper()
	addrs := os.Getenv(variable)
	if addrs == "" {
		t.Fatalf("%s is not set; run `make stack-up` and then `make test-cluster`", variable)
	}
	return endpoint.Endpoint{Addrs: strings.Split(addrs, ",")}
}

// A Dropper deletes what a namespace holds on one server.
type Dropper func(ctx context.Context, t testing.TB, namespace string)

// Namespace returns one that nobody else uses, and drops it when the test ends.
func Namespace(t testing.TB, droppers ...Dropper) string {
	namespace := "t" + strings.ToLower(rand.Text()[:12])
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), Timeout)
		defer cancel()
		for _, drop := range droppers {
			drop(ctx, t, namespace)
		}
	})
	return namespace
}

// Eventually waits until check returns nil, and fails with its last error otherwise.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	for deadline := time.Now().Add(Timeout); ; time.Sleep(20 * time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("after %s: %v", Timeout, err)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// KafkaClient returns a plain client, which the caller closes.
func KafkaClient(t testing.TB, options ...kgo.Opt) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(Endpoint(t, "LINKLOG_KAFKA").Addrs...))...)
	must(t, err)
	return client
}

// DropKafka is a [Dropper]. Groups hold no offsets, and so go by themselves.
func DropKafka(ctx context.Context, t testing.TB, namespace string) {
	client := KafkaClient(t)
	defer client.Close()
	_, err := kadm.NewClient(client).DeleteTopics(ctx, namespace+".links.events", namespace+".analytics.clicks")
	must(t, err)
}

// DropScylla is a [Dropper], for the keyspaces of every region.
func DropScylla(ctx context.Context, t testing.TB, namespace string) {
	addrs := Endpoint(t, "LINKLOG_SCYLLA").Addrs
	cluster := gocql.NewCluster(addrs...)
	cluster.Port, cluster.ProtoVersion, cluster.Timeout = portOf(t, addrs[0]), 4, Timeout
	session, err := cluster.CreateSession()
	must(t, err)
	defer session.Close()
	keyspaces := session.Query("SELECT keyspace_name FROM system_schema.keyspaces").WithContext(ctx).Iter()
	for name := ""; keyspaces.Scan(&name); {
		if strings.HasPrefix(name, namespace+"_") {
			must(t, session.Query("DROP KEYSPACE IF EXISTS "+name).WithContext(ctx).Exec())
		}
	}
	must(t, keyspaces.Close())
}

// DropRedis is a [Dropper], for a single server.
func DropRedis(ctx context.Context, t testing.TB, namespace string) {
	client := goredis.NewClient(&goredis.Options{Addr: Endpoint(t, "LINKLOG_REDIS").Addrs[0]})
	defer func() { _ = client.Close() }()
	for cursor := uint64(0); ; {
		keys, next, err := client.Scan(ctx, cursor, namespace+":*", 5000).Result()
		must(t, err)
		if len(keys) > 0 {
			must(t, client.Unlink(ctx, keys...).Err())
		}
		if cursor = next; cursor == 0 {
			return
		}
	}
}

// DropClickHouse is a [Dropper].
func DropClickHouse(ctx context.Context, t testing.TB, namespace string) {
	conn, err := clickhouse.Open(&clickhouse.Options{Addr: Endpoint(t, "LINKLOG_CLICKHOUSE").Addrs})
	must(t, err)
	defer func() { _ = conn.Close() }()
	must(t, conn.Exec(ctx, "DROP DATABASE IF EXISTS "+namespace+"_linklog SYNC"))
}

// DropEtcd is a [Dropper].
func DropEtcd(ctx context.Context, t testing.TB, namespace string) {
	client, err := clientv3.New(clientv3.Config{Endpoints: Endpoint(t, "LINKLOG_ETCD").Addrs, Logger: zap.NewNop()})
	must(t, err)
	defer func() { _ = client.Close() }()
	_, err = client.Delete(ctx, "/"+namespace+"/", clientv3.WithPrefix())
	must(t, err)
}
