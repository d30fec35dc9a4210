//go:build (amd64 || arm64) && !plain

package listener

import (
	"context"
	"errors"
	"net"
	"syscall"
)

// socketOptions are set once, on the listening socket. Its connections inherit them.
var socketOptions = []struct{ level, name, value int }{
	// The system holds a connection back until its first bytes arrive, or for a second.
	{syscall.IPPROTO_TCP, syscall.TCP_DEFER_ACCEPT, 1},
	// These are what Go would set on each connection.
	{syscall.IPPROTO_TCP, syscall.TCP_NODELAY, 1},
	{syscall.SOL_SOCKET, syscall.SO_KEEPALIVE, 1},
	{syscall.IPPROTO_TCP, syscall.TCP_KEEPIDLE, 15},
	{syscall.IPPROTO_TCP, syscall.TCP_KEEPINTVL, 15},
}

// Listen listens for TCP connections that often carry one small request.
func Listen(address string) (net.Listener, error) {
	config := net.ListenConfig{Control: setSocketOptions, KeepAlive: -1}
	config.SetMultipathTCP(false) // whose fallback to plain TCP costs every connection
	return config.Listen(context.Background(), "tcp", address)
}

func setSocketOptions(_, _ string, socket syscall.RawConn) (err error) {
	closed := socket.Control(func(fd uintptr) {
		for _, o := range socketOptions {
			err = errors.Join(err, syscall.SetsockoptInt(int(fd), o.level, o.name, o.value))
		}
	})
	return errors.Join(closed, err)
}
