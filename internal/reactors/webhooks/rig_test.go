package webhooks

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"linklog/avro"
	"linklog/commands"
	"linklog/events"
	"linklog/internal/core/access"
	"linklog/internal/core/secretkey"
	"linklog/internal/core/webhook"
	"linklog/internal/platform/outbound"
	"linklog/internal/reactors"
	"linklog/internal/testing/memory"
	"linklog/projections"
)

const person = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"

var admin = access.System(events.ActorOperator)

// A rig is stores in memory, and a network that opens no socket.
type rig struct {
	*memory.World
	*network
	t         *testing.T
	clicks    *trimmedLog
	registers memory.Registers
	key       *secretkey.Key
	// node is the one that was started last.
	node    *node
	clicked int
}

func inRig(t *testing.T, test func(*testing.T, *rig)) {
	synctest.Test(t, func(t *testing.T) {
		key, _ := secretkey.Parse(secretkey.Generate())
		r := &rig{World: memory.NewWorld(t), network: newNetwork(t), t: t, clicks: &trimmedLog{Log: memory.NewLog(2)}, registers: memory.NewRegisters(), key: key}
		r.Write(events.InstanceStream, events.InstanceCreated{Level: events.Level2})
		for _, id := range []string{"a", "b"} {
			r.Write(events.AccountStream(id), events.AccountCreated{})
			r.Write(link(id), events.LinkCreated{AccountID: id, LinkSettings: events.LinkSettings{ExternalID: "first of " + id}})
		}
		memory.Pass(time.Hour)
		r.start()
		test(t, r)
	})
}

func link(key string) events.StreamID { return events.LinkID{Key: key}.Stream() }

type node struct {
	*Sender
	commands *commands.Handler
	stop     func()
	isCutOff atomic.Bool
}

func (r *rig) start() *node {
	ctx, cancel := context.WithCancel(r.t.Context())
	tail := r.NewTail(nil, 0)
	r.check(tail.Start(ctx))
	dialer := outbound.PublicDialer{Resolver: r.network, Dialer: r.network, Allowed: []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16")}}
	n := &node{commands: commands.NewHandler(commands.Config{Log: r.Log, Tail: tail, SecretKey: r.key, WebhookDialer: dialer})}
	registers := r.registers.Via(func(_ context.Context, _ memory.Op, do func()) error {
		if n.isCutOff.Load() {
			return memory.ErrDown
		}
		do()
		return nil
	})
	n.Sender = &Sender{
		Runtime: reactors.Runtime{Feed: projections.Subscription{Log: r.Log}, Tail: tail, Registers: registers},
		Clicks:  r.clicks, Key: r.key, Dialer: dialer, Pause: n.commands.PauseWebhook,
		ShowLink: func(_ context.Context, s events.State, _ time.Time) (any, error) { return s.Link, nil },
	}
	var running sync.WaitGroup
	running.Go(func() { n.Run(ctx) })
	n.stop = func() {
		cancel()
		running.Wait()
		tail.Wait()
	}
	r.t.Cleanup(n.stop)
	r.node = n
	return n
}

// kill stops a node without letting it save anything, or give its lock back.
func (n *node) kill() {
	n.isCutOff.Store(true)
	n.stop()
}

func (r *rig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// add makes a webhook whose receiver is a new one at that host.
func (r *rig) add(host, account string, types ...string) *receiver {
	r.t.Helper()
	to := r.listen(host)
	state, err := r.node.commands.CreateWebhook(r.t.Context(), admin, commands.CreateWebhook{URL: "http://" + host + "/", AccountID: account, Events: types})
	r.check(err)
	to.id = state.Webhook.ID
	return to
}

func (r *rig) edit(to *receiver, edit commands.EditWebhook) {
	r.t.Helper()
	edit.ID = to.id
	_, err := r.node.commands.EditWebhook(r.t.Context(), admin, edit)
	r.check(err)
}

func (r *rig) retitle(key, title string) {
	r.Write(link(key), events.LinkEdited{LinkSettings: events.LinkSettings{Title: title, ExternalID: title}})
}

// click appends n clicks, which are numbered by their referrers, and returns those.
func (r *rig) click(key, account string, n int) (names []string) {
	for range n {
		r.clicked++
		names = append(names, fmt.Sprint(r.clicked))
		r.appendClick(events.Click{Stream: link(key), AccountID: account, UserAgent: person, Referrer: fmt.Sprint(r.clicked)})
	}
	return names
}

func (r *rig) appendClick(c events.Click) {
	c.Time, c.Method = cmp.Or(c.Time, time.Now()), http.MethodGet
	r.check(r.clicks.Append(r.t.Context(), events.Record{Position: events.Position{Partition: c.Stream.Partition(2)}, Key: []byte(c.Stream), Value: avro.AppendClick(nil, &c)}))
}

func (r *rig) state(to *receiver) (*events.Webhook, webhook.Progress) {
	state, err := r.node.Tail.State(r.t.Context(), events.WebhookStream(to.id))
	r.check(err)
	progress, err := webhook.ProgressOf(r.registers, to.id).Get(r.t.Context())
	r.check(err)
	return state.Webhook, progress
}

func (r *rig) want(what string, got, want []string) {
	r.t.Helper()
	if !slices.Equal(got, want) {
		r.t.Fatalf("%s: got %d, %.300s; want %d, %.300s", what, len(got), fmt.Sprint(got), len(want), fmt.Sprint(want))
	}
}

// A trimmedLog counts its reads, and may have dropped its start.
type trimmedLog struct {
	memory.Log
	starts [2]atomic.Int64
	reads  atomic.Int64
	// ownReads are those of followers that have left the shared reader.
	ownReads atomic.Int64
}

func (l *trimmedLog) trim() {
	for p := range l.starts {
		l.starts[p].Store(int64(len(l.Records(events.Partition(p)))))
	}
}

func (l *trimmedLog) Bounds(ctx context.Context, p events.Partition) (events.Bounds, error) {
	l.reads.Add(1)
	l.ownReads.Add(1)
	bounds, err := l.Log.Bounds(ctx, p)
	bounds.Start = events.Offset(l.starts[p].Load())
	return bounds, err
}

func (l *trimmedLog) Read(p events.Partition, from events.Offset) events.Cursor {
	return countedCursor{l.Log.Read(p, from), &l.reads}
}

type countedCursor struct {
	events.Cursor
	reads *atomic.Int64
}

func (c countedCursor) Next(ctx context.Context) (events.Batch, error) {
	c.reads.Add(1)
	return c.Cursor.Next(ctx)
}

// A network is a resolver, a dialer and a listener. Its connections are pipes to one server of all receivers.
type network struct {
	conns     chan net.Conn
	closed    chan struct{}
	receivers sync.Map // by host
	dialled   sync.Map // the addresses
}

func newNetwork(t *testing.T) *network {
	n := &network{conns: make(chan net.Conn), closed: make(chan struct{})}
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		to, _ := n.receivers.Load(r.Host)
		to.(*receiver).ServeHTTP(w, r)
	})}
	go func() { _ = server.Serve(n) }()
	t.Cleanup(func() {
		_ = server.Close()
		memory.Pass(time.Minute) // for the timers of requests that were cut short
	})
	return n
}

// LookupNetIP gives a host an address in the allowed range, unless its name says that it is private.
func (n *network) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	if strings.HasPrefix(host, "private.") {
		return []netip.Addr{netip.MustParseAddr("10.2.0.1"), netip.MustParseAddr("::ffff:127.0.0.1")}, nil
	}
	return []netip.Addr{netip.MustParseAddr("10.1.0.1")}, nil
}

func (n *network) DialContext(_ context.Context, _, address string) (net.Conn, error) {
	n.dialled.Store(address, true)
	client, server := net.Pipe()
	select {
	case n.conns <- server:
		return client, nil
	case <-n.closed:
		return nil, net.ErrClosed
	}
}

func (n *network) Accept() (net.Conn, error) {
	select {
	case conn := <-n.conns:
		return conn, nil
	case <-n.closed:
		return nil, net.ErrClosed
	}
}

func (n *network) Close() error {
	close(n.closed)
	return nil
}

func (*network) Addr() net.Addr { return &net.TCPAddr{} }

func (n *network) listen(host string) *receiver {
	to := new(receiver)
	n.receivers.Store(host, to)
	return to
}

type receiver struct {
	id string

	mu sync.Mutex
	// fault, if set, answers in its place.
	fault    http.HandlerFunc
	attempts []received
}

type received struct {
	at     time.Time
	header http.Header
	taken  bool
	Type   string
	Data   struct {
		Actor  struct{ Name string }
		Link   events.Link
		Clicks []struct {
			Referrer   string
			ExternalID string `json:"external_id"`
		}
	}
}

func (to *receiver) fail(fault http.HandlerFunc) {
	to.mu.Lock()
	defer to.mu.Unlock()
	to.fault = fault
}

func answer(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func (to *receiver) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	attempt := received{at: time.Now(), header: r.Header}
	body, err := io.ReadAll(r.Body)
	if errors.Join(err, json.Unmarshal(body, &attempt)) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	to.mu.Lock()
	fault := to.fault
	attempt.taken = fault == nil
	to.attempts = append(to.attempts, attempt)
	to.mu.Unlock()
	if fault != nil {
		fault(w, r)
	}
}

// drain returns the attempts since the last call.
func (to *receiver) drain() (attempts []received) {
	to.mu.Lock()
	defer to.mu.Unlock()
	attempts, to.attempts = to.attempts, nil
	return attempts
}

// got drains what was taken: the number of each click, and the type and the link's title of each event.
func (to *receiver) got() (names []string) {
	for _, a := range to.drain() {
		if a.taken && a.Type != string(events.LinkClicked) {
			names = append(names, strings.TrimSpace(a.Type+" "+a.Data.Link.Title))
		}
		for _, click := range a.Data.Clicks {
			if a.taken {
				names = append(names, click.Referrer)
			}
		}
	}
	return names
}
