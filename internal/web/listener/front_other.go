//go:build !linux || !(amd64 || arm64) || plain

package listener

import (
	"context"
	"net"

	"github.com/valyala/fasthttp"
)

// Listen listens for TCP.
func Listen(address string) (net.Listener, error) { return net.Listen("tcp", address) }

// Front is only [Limit] on this system, where the server answers every request itself.
func Front(_ context.Context, _ *fasthttp.Server, l net.Listener, limits Limits, _ Shortcut) (net.Listener, error) {
	return Limit(l, limits), nil
}
