//go:build (amd64 || arm64) && !plain

package listener

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/sys/unix"
)

// A loan is a connection while the server has it. To the server it is a new one, whose client
// leaves after its requests are answered. Closing it then gives the connection back to the front.
type loan struct {
	file       *os.File
	front      *front
	connection connection
	left       turn
	// idle says that the server is between requests. If it reads then, it has none of their bytes.
	idle           bool
	returns, ended atomic.Bool
}

func (f *front) lend(c connection, left turn) {
	left.unread, left.unsent = bytes.Clone(left.unread), bytes.Clone(left.unsent)
	f.loans <- &loan{file: os.NewFile(uintptr(c.fd), "tcp"), front: f, connection: c, left: left, idle: len(left.unsent) > 0}
}

func watchLoans(server *fasthttp.Server) {
	former := server.ConnState
	server.ConnState = func(conn net.Conn, state fasthttp.ConnState) {
		if l, ok := unwrap[*loan](conn); ok && (state == fasthttp.StateActive || state == fasthttp.StateIdle) {
			l.idle = state == fasthttp.StateIdle
		}
		if former != nil {
			former(conn, state)
		}
	}
}

func (l *loan) Read(p []byte) (n int, err error) {
	if len(l.left.unsent) > 0 && !l.flush() {
		return 0, io.EOF
	}
	switch left := &l.left; {
	case left.last:
		return 0, io.EOF
	case len(left.unread) > 0:
		n = copy(p, left.unread)
		if left.unread = left.unread[n:]; len(left.unread) == 0 {
			left.unread = nil // or a client that stalls would keep it alive
		}
		return n, nil
	case l.idle:
		l.returns.Store(true)
		return 0, io.EOF
	}
	n, err = l.file.Read(p)
	return n, asNetError("read", err)
}

// flush sends the answers for which the client had no room, and then starts the time for its next request.
func (l *loan) flush() bool {
	server := l.front.server
	_ = l.SetWriteDeadline(time.Now().Add(server.WriteTimeout)) // on a closed file, the write fails too
	_, err := l.file.Write(l.left.unsent)
	l.left.unsent = nil
	return err == nil && l.SetReadDeadline(time.Now().Add(server.ReadTimeout)) == nil
}

func (l *loan) Write(p []byte) (int, error) {
	n, err := l.file.Write(p)
	return n, asNetError("write", err)
}

func (l *loan) Close() error {
	if l.ended.Swap(true) {
		return net.ErrClosed
	}
	if !l.returns.Load() || !l.giveBack() {
		defer l.front.gate.leave(l.connection.pass)
	}
	return l.file.Close()
}

// giveBack gives the front a copy of the descriptor, since a file can't let go of its own.
func (l *loan) giveBack() bool {
	c := l.connection
	fd, err := unix.FcntlInt(uintptr(c.fd), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return false
	}
	c.fd, c.heardAt = fd, time.Now()
	l.front.hold(c)
	return true
}

func (l *loan) SetDeadline(t time.Time) error { return l.file.SetDeadline(t) }

func (l *loan) SetReadDeadline(t time.Time) error { return l.file.SetReadDeadline(t) }

func (l *loan) SetWriteDeadline(t time.Time) error { return l.file.SetWriteDeadline(t) }

func (l *loan) SyscallConn() (syscall.RawConn, error) { return l.file.SyscallConn() }

func (l *loan) LocalAddr() net.Addr { return l.front.addr }

func (l *loan) RemoteAddr() net.Addr { return net.TCPAddrFromAddrPort(l.connection.peer) }

// asNetError words a file's error as package net would.
func asNetError(operation string, err error) error {
	failed, ok := errors.AsType[*os.PathError](err)
	switch {
	case !ok:
		return err
	case errors.Is(err, os.ErrClosed):
		return &net.OpError{Op: operation, Net: "tcp", Err: net.ErrClosed}
	}
	return &net.OpError{Op: operation, Net: "tcp", Err: failed.Err}
}
