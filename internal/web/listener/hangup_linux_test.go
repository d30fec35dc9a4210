//go:build !plain

package listener

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/valyala/fasthttp"
)

func TestARequestEndsWhenItsClientLeavesAndNotBefore(t *testing.T) {
	donor := httptest.NewTLSServer(nil) // of a certificate, and a client that trusts it
	defer donor.Close()
	for scheme, wrap := range map[string]func(*fasthttp.Server, net.Listener) net.Listener{
		"http": func(server *fasthttp.Server, l net.Listener) net.Listener {
			l, err := Front(t.Context(), server, l, Limits{Max: 4}, nil)
			if err != nil {
				t.Fatal(err)
			}
			return Lingering(l)
		},
		"https": func(_ *fasthttp.Server, l net.Listener) net.Listener {
			return Secure(t.Context(), Lingering(Limit(l, Limits{Max: 4})), donor.TLS)
		},
	} {
		plain, err := Listen("127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		ctx, leave := context.WithCancel(t.Context())
		ended := make(chan struct{})
		handler := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			defer close(ended)
			time.Sleep(3 * hangUpInterval)
			if r.Context().Err() != nil {
				t.Errorf("%s: the request ended while its client waited", scheme)
			}
			leave()
			<-r.Context().Done()
		})
		server := StreamBodies(&fasthttp.Server{Handler: Bridge(t.Context(), handler, stallTimeout), ReadBufferSize: 4096, IdleTimeout: time.Hour})
		accepted := wrap(server, plain)
		go func() { _ = server.Serve(accepted) }()
		// The body stays unread, so the client's leaving is behind other bytes.
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, fmt.Sprint(scheme, "://", plain.Addr()), strings.NewReader(strings.Repeat("x", 20_000)))
		if response, err := donor.Client().Do(request); err == nil {
			_, _ = io.Copy(io.Discard, response.Body)
			t.Errorf("%s: got %s", scheme, response.Status)
		}
		select {
		case <-ended:
		case <-time.After(time.Minute):
			t.Errorf("%s: the request outlasts its client", scheme)
		}
		_ = accepted.Close()
	}
}
