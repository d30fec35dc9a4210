//go:build cluster

package e2e

import (
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"linklog/events"
	"linklog/internal/stores/scylla"
	"linklog/internal/testing/readdress"
	"linklog/internal/testing/stacktest"
)

func init() { clusterMode, modeFlags = true, clusterFlags }

// storeNames are what messages call the stores, by flag.
var storeNames = map[string]string{"kafka": "Kafka", "scylla": "ScyllaDB", "redis": "Redis", "etcd": "etcd", "clickhouse": "ClickHouse"}

// clusterFlags name the shared servers, and a namespace of the test's own.
func clusterFlags(t *testing.T) []string {
	namespace := stacktest.Namespace(t, stacktest.DropKafka, stacktest.DropScylla, stacktest.DropRedis, stacktest.DropEtcd, stacktest.DropClickHouse)
	// On a busy machine, Redis is not to be given up for being slow.
	flags := []string{"--namespace", namespace, "--redis-timeout", "5s"}
	for store := range storeNames {
		flags = append(flags, "--"+store, strings.Join(stacktest.Endpoint(t, "LINKLOG_"+strings.ToUpper(store)).Addrs, ","))
	}
	return flags
}

// flag returns the value of one of the instance's flags.
func (i *instance) flag(name string) string { return i.stores[slices.Index(i.stores, "--"+name)+1] }

// with returns the instance as a node sees it that has another value for a flag, or none if that is empty.
func (i *instance) with(name, value string) *instance {
	changed := *i
	changed.stores = slices.Clone(i.stores)
	if at := slices.Index(i.stores, "--"+name); at >= 0 {
		changed.stores = slices.Delete(changed.stores, at, at+2)
	}
	if value != "" {
		changed.stores = append(changed.stores, "--"+name, value)
	}
	return &changed
}

// proxied returns the instance as a node sees it that reaches a store through a proxy.
func (i *instance) proxied(store string) (*instance, *stacktest.Proxy) {
	proxy := stacktest.NewProxy(i.t, i.flag(store), nil)
	if broker := i.flag(store); store == "kafka" {
		proxy.Tap(func([]byte) {}, func(answer []byte) { readdress.Kafka(answer, broker, proxy.Addr) })
	}
	return i.with(store, proxy.Addr), proxy
}

// launch starts a node with a data folder of its own, and does not wait until it is ready.
func (i *instance) launch(roles string, flags ...string) *server {
	i.t.Helper()
	return i.with("data", filepath.Join(i.t.TempDir(), "data")).start(append(flags, "--admin-key", adminKey, "--role", roles)...)
}

// node is launch, and waits.
func (i *instance) node(roles string, flags ...string) *server {
	i.t.Helper()
	s := i.launch(roles, flags...)
	s.awaitReady()
	return s
}

func (s *server) awaitReady() {
	s.t.Helper()
	eventually(s.t, "the node is ready", func() bool { return s.get("/readyz").status == http.StatusOK })
}

func (s *server) awaitLog(phrases ...string) {
	s.t.Helper()
	eventually(s.t, "the node logs "+strings.Join(phrases, " and "), func() bool {
		return !slices.ContainsFunc(phrases, func(p string) bool { return !strings.Contains(s.stderr.String(), p) })
	})
}

// awaitRow waits until a link's row in ScyllaDB has the version, and until the checkpoint, which is written last, has passed it.
// The instance must have the stories' usual two partitions.
func (i *instance) awaitRow(key string, version int64) {
	i.t.Helper()
	config := scylla.Config{Endpoint: stacktest.Endpoint(i.t, "LINKLOG_SCYLLA"), Namespace: i.flag("namespace"), MustExist: true}
	if slices.Contains(i.stores, "--region") {
		config.Region = i.flag("region")
	}
	ctx, stream := i.t.Context(), events.LinkID{Key: key}.Stream()
	store, err := scylla.Open(ctx, config)
	if err != nil {
		i.t.Fatal(err)
	}
	defer store.Close()
	eventually(i.t, "the row of "+key+" is projected", func() bool {
		state, stateErr := store.View(1).State(ctx, stream)
		checkpoints, err := store.View(1).Checkpoints(ctx)
		if stateErr != nil || err != nil || state.Version != version {
			return false
		}
		return checkpoints[stream.Partition(2)].Next > state.Offset
	})
}

// produce writes to one of the instance's topics as a stranger would, and returns the record's offset.
func (i *instance) produce(topic string, partition int32, value string) int64 {
	i.t.Helper()
	client := stacktest.KafkaClient(i.t, kgo.RecordPartitioner(kgo.ManualPartitioner()))
	defer client.Close()
	record := &kgo.Record{Topic: i.flag("namespace") + "." + topic, Partition: partition, Value: []byte(value)}
	if err := client.ProduceSync(i.t.Context(), record).FirstErr(); err != nil {
		i.t.Fatal(err)
	}
	return record.Offset
}

// atOnce runs n calls side by side, and returns their answers.
func atOnce(n int, call func(i int) answer) []answer {
	answers := make([]answer, n)
	var calls sync.WaitGroup
	for i := range answers {
		calls.Go(func() { answers[i] = call(i) })
	}
	calls.Wait()
	return answers
}
