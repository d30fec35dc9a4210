//go:build (amd64 || arm64) && !plain

package listener

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	"linklog/internal/core/visit"
)

// serveFronted returns the front, and a channel that is closed when the server has stopped accepting.
func serveFronted(ctx context.Context, t testing.TB, server *fasthttp.Server, limits Limits, shortcut Shortcut) (*front, <-chan struct{}) {
	l, err := Listen("127.0.0.1:0")
	if err == nil {
		l, err = Front(ctx, server, l, limits, shortcut)
	}
	if err != nil {
		t.Fatal(err)
	}
	stopped := make(chan struct{})
	go func() {
		_ = server.Serve(Lingering(l))
		close(stopped)
	}()
	return l.(*front), stopped
}

func (f *front) dial(t *testing.T) (*net.TCPConn, *bufio.Reader) {
	conn, err := net.Dial("tcp", f.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	return conn.(*net.TCPConn), bufio.NewReader(conn)
}

// serveSocket hands the front one end of a socket pair, as if it had accepted it.
func (f *front) serveSocket(socket int) {
	f.gate.awaitPlace()
	f.hold(connection{fd: socket, peer: stagePeer, heardAt: time.Now()})
}

func wantEnd(t *testing.T, answers *bufio.Reader) {
	t.Helper()
	if got, err := answers.ReadByte(); !errors.Is(err, io.EOF) {
		t.Errorf("the connection gave %q and %v, want its end", got, err)
	}
}

func TestAnIdleConnectionEndsInSilenceAndGivesItsPlaceToOneThatWaits(t *testing.T) {
	var s fakeSite
	server := s.server()
	server.IdleTimeout = time.Second // which a stall between the dial and the request must not reach
	f, _ := serveFronted(t.Context(), t, server, Limits{Max: 1}, s.shortcut)
	for _, request := range []string{hit, "GET /r HTTP/1.1\r\nHost: Lent\r\n\r\n", hit} {
		began := time.Now()
		conn, answers := f.dial(t)
		exchange(t, conn, answers, request)
		if wantEnd(t, answers); time.Since(began) < server.IdleTimeout {
			t.Errorf("it was kept for only %v", time.Since(began))
		}
	}
}

func TestEveryWayThatAConnectionEndsFreesItsPlaceAndItsAddress(t *testing.T) {
	var s fakeSite
	f, _ := serveFronted(t.Context(), t, s.server(), Limits{Max: 1, PerAddress: 1, Refused: new(atomic.Int64)}, s.shortcut)
	closing := func(request string) string { return strings.Replace(request, "keep-alive", "close", 1) }
	for _, requests := range []string{hit, closing(hit), hit + closing(miss), miss, "junk\r\n\r\n", hit[:9], "", hit} {
		conn, answers := f.dial(t)
		fmt.Fprint(conn, requests)
		_ = conn.CloseWrite()
		if got, err := io.ReadAll(answers); err != nil || len(got) == 0 && len(requests) > 9 {
			t.Errorf("%q got %q and %v", requests, got, err)
		}
	}
}

func TestAnAddressGetsOnlySoManyConnectionsOfTheFront(t *testing.T) {
	var s fakeSite
	refused := new(atomic.Int64)
	f, _ := serveFronted(t.Context(), t, s.server(), Limits{Max: 100, PerAddress: 1, Refused: refused}, s.shortcut)
	first, answers := f.dial(t)
	exchange(t, first, answers, hit)
	second, none := f.dial(t)
	fmt.Fprint(second, hit)
	if got, _ := io.ReadAll(none); len(got) > 0 || refused.Load() != 1 {
		t.Errorf("a second connection got %q, and %d were counted", got, refused.Load())
	}
}

func TestARequestThatWaitsDelaysNoOtherConnection(t *testing.T) {
	var s fakeSite
	server, arrived, release := s.server(), make(chan struct{}), make(chan struct{})
	server.Handler = func(*fasthttp.RequestCtx) {
		close(arrived)
		<-release
	}
	f, _ := serveFronted(t.Context(), t, server, Limits{Max: 100}, s.shortcut)
	slow, slowAnswers := f.dial(t)
	exchange(t, slow, slowAnswers, hit)
	fmt.Fprint(slow, miss)
	<-arrived
	for range 2 * len(f.pollers) {
		conn, answers := f.dial(t)
		exchange(t, conn, answers, hit)
		exchange(t, conn, answers, hit)
	}
	close(release)
	exchange(t, slow, slowAnswers, "")
}

func TestTheFrontAnswersOnEveryCoreAtOnce(t *testing.T) {
	var s fakeSite
	cores := min(runtime.GOMAXPROCS(0), runtime.NumCPU())
	arrived := make(chan struct{}, cores)
	f, _ := serveFronted(t.Context(), t, s.server(), Limits{Max: 2 * cores}, func(r *visit.Request, answer *visit.Redirect) bool {
		arrived <- struct{}{}
		<-t.Context().Done()
		return s.shortcut(r, answer)
	})
	for busy := range cores {
		pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_NONBLOCK|syscall.SOCK_CLOEXEC, 0)
		if err == nil {
			defer closeSocket(pair[0])
			_, err = syscall.Write(pair[0], []byte(hit))
		}
		if err != nil {
			t.Fatal(err)
		}
		f.serveSocket(pair[1])
		select {
		case <-arrived:
		case <-time.After(time.Minute):
			t.Fatalf("a request waits while only %d of %d cores are busy", busy, cores)
		}
	}
}

// long makes answers of which a few thousand fill a socket's buffers.
func long(r *visit.Request, answer *visit.Redirect) bool {
	*answer = visit.Redirect{Status: http.StatusFound, Location: []byte(r.Query + "/" + strings.Repeat("x", 8000)), CacheControl: []byte("private")}
	return true
}

func TestAClientThatIsSlowToTakeItsAnswersGetsAllInOrderOrIsLeft(t *testing.T) {
	const requests = 2000
	for _, reads := range []bool{true, false} {
		taken, stuck := make(chan struct{}, requests), make(chan struct{})
		shortcut := func(r *visit.Request, answer *visit.Redirect) bool {
			taken <- struct{}{}
			return long(r, answer)
		}
		server, signal := new(fakeSite).server(), sync.OnceFunc(func() { close(stuck) })
		server.Handler = func(ctx *fasthttp.RequestCtx) {
			var request visit.Request
			var answer visit.Redirect
			ReadVisit(ctx, &request)
			shortcut(&request, &answer)
			WriteRedirect(ctx, &answer)
		}
		server.ConnState = func(conn net.Conn, state fasthttp.ConnState) {
			l, _ := unwrap[*loan](conn)
			if reads && state == fasthttp.StateNew && len(l.left.unsent) > 0 || state == fasthttp.StateClosed && !l.returns.Load() {
				signal()
			}
		}
		if !reads {
			server.WriteTimeout = 100 * time.Millisecond
		}
		f, _ := serveFronted(t.Context(), t, server, Limits{Max: 100}, shortcut)
		conn, answers := f.dial(t)
		_ = conn.SetReadBuffer(64 << 10)
		sent := 0
		for full := false; !full && sent < requests; sent++ {
			fmt.Fprintf(conn, "GET /r?%d HTTP/1.1\r\nHost: h\r\n\r\n", sent)
			select {
			case <-taken:
			case <-stuck:
				full = true
			}
		}
		whole := 0
		for ; whole < sent; whole++ {
			if response, err := http.ReadResponse(answers, nil); err != nil || !strings.HasPrefix(response.Header.Get("Location"), fmt.Sprint(whole, "/")) {
				break
			}
		}
		if sent == requests || reads != (whole == sent) {
			t.Errorf("reading is %v, and %d of %d answers came in order", reads, whole, sent)
		}
	}
}

func TestAStopEndsTheIdleConnectionsAndLetsAnAnswerBeSent(t *testing.T) {
	var s fakeSite
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	f, stopped := serveFronted(ctx, t, s.server(), Limits{Max: 100}, func(r *visit.Request, answer *visit.Redirect) bool {
		if r.Query == "stop" {
			stop()
			time.Sleep(50 * time.Millisecond)
		}
		return s.shortcut(r, answer)
	})
	idle, idleAnswers := f.dial(t)
	exchange(t, idle, idleAnswers, hit)
	busy, busyAnswers := f.dial(t)
	exchange(t, busy, busyAnswers, hit)
	exchange(t, busy, busyAnswers, "GET /r?stop HTTP/1.1\r\nHost: h\r\n\r\n")
	wantEnd(t, busyAnswers)
	wantEnd(t, idleAnswers)
	<-stopped
}

func TestTheShortcutAllocatesNothing(t *testing.T) {
	a := answerer{shortcut: func(_ *visit.Request, answer *visit.Redirect) bool {
		answer.Status = http.StatusFound
		return true
	}}
	request := []byte(hit)
	if allocations := testing.AllocsPerRun(1000, func() { a.answer(request) }); allocations > 0 || len(a.answers) == 0 {
		t.Errorf("%v allocations for %q", allocations, a.answers)
	}
}
