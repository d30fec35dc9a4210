//go:build (amd64 || arm64) && !plain

package listener

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/valyala/fasthttp"
)

// Front puts a shortcut before a server, which must then serve the listener that is returned. It takes over l, which comes from [Listen].
// The server needs its ReadBufferSize and its three timeouts set.
//
// The front holds every connection between its requests, and answers those that the shortcut takes. For any other it lends the
// connection to the server, with its bytes intact, until that is idle again. When ctx ends it closes the connections that it holds.
func Front(ctx context.Context, server *fasthttp.Server, l net.Listener, limits Limits, shortcut Shortcut) (net.Listener, error) {
	defer func() { _ = l.Close() }()
	listening, err := l.(*net.TCPListener).File()
	if err != nil {
		return nil, err
	}
	f := &front{server: server, shortcut: shortcut, addr: l.Addr(), gate: newGate(limits), loans: make(chan *loan, 256)}
	ctx, f.stop = context.WithCancel(ctx)
	context.AfterFunc(ctx, func() {
		f.gate.close()
		_ = listening.Close()
	})
	for range min(runtime.GOMAXPROCS(0), runtime.NumCPU()) {
		p, err := newPoller(f)
		if err != nil {
			f.stop()
			return nil, err
		}
		f.pollers = append(f.pollers, p)
	}
	watchLoans(server)

	var workers sync.WaitGroup
	for _, p := range f.pollers {
		workers.Go(func() { p.run(ctx) })
		workers.Go(func() { f.acceptAll(listening) })
	}
	go func() {
		workers.Wait()
		close(f.loans)
	}()
	return f, nil
}

// A front has an acceptor and a poller for each core. To the server it is a listener of loans.
type front struct {
	server   *fasthttp.Server
	shortcut Shortcut
	addr     net.Addr
	gate     *gate
	pollers  []*poller
	loans    chan *loan
	turns    atomic.Uint64 // by which the pollers get connections
	stop     context.CancelFunc
}

func (f *front) Accept() (net.Conn, error) {
	if l, open := <-f.loans; open {
		return l, nil
	}
	return nil, net.ErrClosed
}

func (f *front) Close() error {
	f.stop()
	return nil
}

func (f *front) Addr() net.Addr { return f.addr }

// A connection belongs to one acceptor, poller or loan at a time.
type connection struct {
	fd   int
	peer netip.AddrPort
	pass pass
	// heardAt is when it last sent something.
	heardAt time.Time
}

// acceptAll serves each connection's first bytes at once, so a single visit costs only four system calls.
func (f *front) acceptAll(listening *os.File) {
	raw, _ := listening.SyscallConn() // which fails only for a nil file
	var c connection
	var errno syscall.Errno
	tryAccept := func(socket uintptr) bool {
		c.fd, c.peer, errno = accept(socket)
		return errno != syscall.EAGAIN
	}
	for w := f.newWorker(); f.gate.awaitPlace(); {
		if raw.Read(tryAccept) != nil {
			return
		}
		if errno != 0 {
			f.gate.leave(pass{})
			pauseAfter(errno)
			continue
		}
		var admitted bool
		if c.pass, admitted = f.gate.admit(c.peer.Addr()); !admitted {
			closeSocket(c.fd)
			continue
		}
		switch t := w.serve(&c); {
		case t.ends():
			f.end(c)
		case t.needsServer() || t.received == 0: // the server gives a silent client its time, and then its 408
			f.lend(c, t)
		default:
			f.hold(c)
		}
	}
}

// pauseAfter keeps a failure of accept from spinning. That of a connection that was aborted needs no pause.
func pauseAfter(errno syscall.Errno) {
	if !errors.Is(errno, syscall.ECONNABORTED) && !awaitDescriptors(errno) {
		slog.Warn("a connection could not be accepted", "error", errno)
		time.Sleep(10 * time.Millisecond)
	}
}

func (f *front) hold(c connection) { f.pollers[f.turns.Add(1)%uint64(len(f.pollers))].add(c) }

func (f *front) end(c connection) {
	closeSocket(c.fd)
	f.gate.leave(c.pass)
}

// A worker is the memory of one acceptor or poller.
type worker struct {
	answerer
	arrived []byte
}

func (f *front) newWorker() *worker {
	return &worker{answerer{shortcut: f.shortcut}, make([]byte, f.server.ReadBufferSize)}
}

// A turn is what is left after one read of a connection. Its bytes are the worker's.
type turn struct {
	received       int
	unread, unsent []byte
	// last says that the connection ends once nothing is unsent.
	last bool
}

func (t turn) ends() bool { return t.last && len(t.unsent) == 0 }

func (t turn) needsServer() bool { return len(t.unread) > 0 || len(t.unsent) > 0 }

// serve reads once, and sends what the shortcut answers. It never waits.
func (w *worker) serve(c *connection) (t turn) {
	var errno syscall.Errno
	if t.received, errno = receive(c.fd, w.arrived); t.received == 0 {
		return turn{last: errno != syscall.EAGAIN}
	}
	c.heardAt = time.Now()
	w.request.Time, w.request.Peer = c.heardAt, c.peer
	if t.unsent, t.unread, t.last = w.answer(w.arrived[:t.received]); len(t.unsent) == 0 {
		return t
	}
	sent, errno := send(c.fd, t.unsent, t.last && len(t.unread) == 0)
	if errno != 0 && errno != syscall.EAGAIN {
		return turn{last: true}
	}
	t.unsent = t.unsent[sent:]
	return t
}
