//go:build (amd64 || arm64) && !plain

package listener

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	"linklog/internal/core/visit"
)

// A fakeSite redirects the paths that start with /r, and notes how it has read each request.
type fakeSite struct {
	mu        sync.Mutex
	seen      []string
	shortcuts int
}

func (s *fakeSite) note(r *visit.Request) {
	headers := map[string]string{}
	for _, h := range r.Headers {
		if !h.Is("Cookie") && !h.Is("Connection") { // which fasthttp respells, and nothing reads from a visit
			headers[strings.ToLower(h.Name)] = r.Header(h.Name)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seen = append(s.seen, fmt.Sprintf("%s %q %q %q %q %v %q", r.Method, r.Host, r.Target, r.Path, r.Query, r.Peer, headers))
}

func (s *fakeSite) redirect(r *visit.Request, answer *visit.Redirect) bool {
	if !strings.HasPrefix(r.Path, "/r") {
		return false
	}
	s.note(r)
	statuses := []int{301, 302, 307, 308}
	*answer = visit.Redirect{Status: statuses[len(r.Path)%4], Location: []byte("https://example.com/é\r\n" + r.Query), CacheControl: []byte("private")}
	return true
}

func (s *fakeSite) shortcut(r *visit.Request, answer *visit.Redirect) bool {
	taken := s.redirect(r, answer)
	if taken {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.shortcuts++
	}
	return taken
}

func (s *fakeSite) server() *fasthttp.Server {
	return StreamBodies(&fasthttp.Server{
		NoDefaultServerHeader: true, NoDefaultContentType: true, DisableHeaderNamesNormalizing: true, CloseOnShutdown: true,
		ReadBufferSize: 32 << 10, ReadTimeout: time.Minute, WriteTimeout: time.Minute, IdleTimeout: time.Hour, Logger: quiet{},
		Handler: func(ctx *fasthttp.RequestCtx) {
			var request visit.Request
			var answer visit.Redirect
			if ReadVisit(ctx, &request); s.redirect(&request, &answer) {
				WriteRedirect(ctx, &answer)
				return
			}
			s.note(&request)
			ctx.SetBody(slices.Concat([]byte("body: "), ctx.Request.Body()))
		},
	})
}

type quiet struct{}

func (quiet) Printf(string, ...any) {}

// A stage is a site whose connections are given their reads.
type stage struct {
	fakeSite
	serve func(socket int)
}

var stagePeer = netip.MustParseAddrPort("192.0.2.1:1")

func frontedStage(t testing.TB) *stage {
	s := new(stage)
	f, _ := serveFronted(t.Context(), t, s.server(), Limits{Max: 100}, s.shortcut)
	s.serve = f.serveSocket
	return s
}

// plainStage has fasthttp alone.
func plainStage() *stage {
	s := new(stage)
	server := s.server()
	s.serve = func(socket int) {
		go func() { _ = server.ServeConn(fileConn{os.NewFile(uintptr(socket), "")}) }() // a malformed request shows in the answers
	}
	return s
}

type fileConn struct{ *os.File }

func (fileConn) LocalAddr() net.Addr  { return nil }
func (fileConn) RemoteAddr() net.Addr { return net.TCPAddrFromAddrPort(stagePeer) }

var dateLine = regexp.MustCompile(`Date: \w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d GMT`)

// play has one connection send input in reads of the given sizes, and one with the rest, and then end.
// It returns the answers, how each request was read, and how many took the shortcut.
func (s *stage) play(t testing.TB, input, sizes []byte) (answers string, seen []string, shortcuts int) {
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_SEQPACKET|syscall.SOCK_CLOEXEC, 0) // which keeps reads apart
	if err != nil {
		t.Fatal(err)
	}
	near, far := pair[0], pair[1]
	defer closeSocket(near)
	for ; len(input) > 0; sizes = sizes[min(1, len(sizes)):] {
		n := len(input)
		if len(sizes) > 0 {
			n = min(max(int(sizes[0]), 1), n)
		}
		_, sendErr := syscall.Write(near, input[:n])
		input, err = input[n:], errors.Join(err, sendErr)
	}
	if err := errors.Join(err, syscall.Shutdown(near, syscall.SHUT_WR), syscall.SetNonblock(far, true)); err != nil {
		t.Fatal(err)
	}
	s.serve(far)

	var all bytes.Buffer
	for packet := make([]byte, 64<<10); ; {
		n, err := syscall.Read(near, packet)
		if n == 0 {
			break
		}
		if err == nil { // a reset comes before the packets that are left
			all.Write(packet[:n])
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	seen, shortcuts, s.seen, s.shortcuts = s.seen, s.shortcuts, nil, 0
	return dateLine.ReplaceAllString(all.String(), "Date"), seen, shortcuts
}

const (
	browserHeaders = "Host: s.example:8080\r\nConnection: keep-alive\r\nsec-ch-ua: \"Chromium\";v=\"140\"\r\nUser-Agent: Mozilla/5.0 (X11; Linux x86_64)\r\n" +
		"Accept: text/html,*/*;q=0.8\r\nCookie: a=1;b=2\r\nReferer: https://t.co/\r\nAccept-Language: en-GB,en;q=0.9\r\n\r\n"
	hit  = "GET /r1?a=b%20c HTTP/1.1\r\n" + browserHeaders
	miss = "GET /missing HTTP/1.1\r\n" + browserHeaders
	// post has a body that would pass for a request.
	post = "POST /v1 HTTP/1.1\r\nHost: h\r\nContent-Length: 28\r\n\r\nGET /r HTTP/1.1\r\nHost: h\r\n\r\n"
)

// requests are seeds for the fuzzer, with how many of each's the shortcut answers.
var requests = map[string]int{
	hit:                                   1,
	hit + hit + miss + hit:                2, // the last is in the server's buffer
	post + hit:                            0,
	hit + post[:len(post)-9]:              1,
	"HEAD /r HTTP/1.1\r\nhost: h\r\n\r\n": 1,
	"GET /r22 HTTP/1.1\r\nHost: h\r\nConnection: Close\r\n\r\n" + hit:           1,
	"GET /r333? HTTP/1.1\r\nHost: h:\r\nUser-Agent: a\r\nuser-agent: b\r\n\r\n": 1,
	"GET /r HTTP/1.0\r\nHost: h\r\n\r\n":                                        0,
	"GET /r HTTP/1.1\r\n\r\n":                                                   0,
	"GET /r HTTP/1.1\r\nHost: H\r\n\r\n":                                        0,
	"GET /r HTTP/1.1\r\nHost: a@h\r\n\r\n":                                      0,
	"GET /r HTTP/1.1\r\nHost: h\r\nHost: i\r\n\r\n":                             0,
	"GET /r HTTP/1.1\nHost: h\n\n":                                              0,
	"GET /r#f HTTP/1.1\r\nHost: h\r\n\r\n":                                      0,
	"GET http://h/r HTTP/1.1\r\nHost: i\r\n\r\n":                                0,
	"GET /r HTTP/1.1\r\nHost: h\r\nA: b\r\n c\r\n\r\n":                          0,
	"GET /r HTTP/1.1\r\nHost: h\r\nA: 12345678\x00\r\n\r\n":                     0,
	"GET /r HTTP/1.1\r\nHost: h\r\nA: 1234567\x7f8\r\n\r\n":                     0,
	"GET /r HTTP/1.1\r\nHost: h\r\nConnection: upgrade, close\r\n\r\n":          0,
	"GET /r HTTP/1.1\r\nHost: h\r\nExpect: 100-continue\r\n\r\n":                0,
	"GET /r HTTP/1.1\r\nHost: h\r\ncontent-length: 1\r\n\r\nx":                  0,
	"GET /r HTTP/1.1\r\nHost: h\r\nContent-Length : 1\r\n\r\nx":                 0,
	"GET /r HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n": 0,
}

func FuzzTheFrontChangesNoAnswer(f *testing.F) {
	for _, input := range slices.Sorted(maps.Keys(requests)) {
		f.Add([]byte(input), []byte{})
		f.Add([]byte(input+hit+input), []byte{byte(len(input)), 7, byte(len(hit) - 7)})
	}
	f.Add([]byte(post+hit), []byte{byte(len(post) - 28), 28})
	plain, fronted := plainStage(), frontedStage(f)
	f.Fuzz(func(t *testing.T, input, sizes []byte) {
		input, sizes = input[:min(len(input), 8<<10)], sizes[:min(len(sizes), 32)] // as much as the socket takes at once
		want, wantSeen, _ := plain.play(t, input, sizes)
		got, seen, _ := fronted.play(t, input, sizes)
		if !slices.Equal(seen, wantSeen) {
			t.Errorf("read as\n%s\nand by fasthttp as\n%s", strings.Join(seen, "\n"), strings.Join(wantSeen, "\n"))
		}
		if got != want {
			t.Errorf("answered with\n%q\nand by fasthttp with\n%q", got, want)
		}
	})
}

func TestOnlyTheStrictestRequestsTakeTheShortcut(t *testing.T) {
	s := frontedStage(t)
	for input, want := range requests {
		if _, _, got := s.play(t, []byte(input), nil); got != want {
			t.Errorf("%d of %q took it, want %d", got, input, want)
		}
	}
}

func TestAConnectionComesBackToTheShortcutAfterTheServerHasHadIt(t *testing.T) {
	sizes := []byte{byte(len(miss)), byte(len(hit)), byte(len(post) - 28), 28, 9, byte(len(hit) - 9)}
	if _, seen, shortcuts := frontedStage(t).play(t, []byte(miss+hit+post+hit+hit+hit), sizes); shortcuts != 3 || len(seen) != 6 {
		t.Errorf("%d of %d requests took the shortcut, want all but the miss, the post and the split one", shortcuts, len(seen))
	}
}
