//go:build (amd64 || arm64) && !plain

package listener

import (
	"context"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A poller serves the connections that are between requests, with no goroutine or buffer for each.
// It waits for its epoll instance in Go's own poller, so it blocks no thread.
type poller struct {
	front *front
	fd    int
	epoll *os.File

	mu sync.Mutex
	// held is by descriptor, and nil once the poller has stopped. Only run uses or removes a connection.
	held map[int32]*connection
}

func newPoller(f *front) (*poller, error) {
	fd, err := syscall.EpollCreate1(syscall.EPOLL_CLOEXEC)
	if err == nil {
		err = syscall.SetNonblock(fd, true) // or Go would not poll it
	}
	if err != nil {
		return nil, os.NewSyscallError("epoll", err)
	}
	return &poller{front: f, fd: fd, epoll: os.NewFile(uintptr(fd), "epoll"), held: map[int32]*connection{}}, nil
}

// add ends a connection that it can't take, which an idle client has to expect anyway.
func (p *poller) add(c connection) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.held == nil || p.control(syscall.EPOLL_CTL_ADD, c.fd) != nil {
		p.front.end(c)
		return
	}
	p.held[int32(c.fd)] = &c
}

// control has the next arrival reported, and any bytes that are already there.
func (p *poller) control(operation, fd int) error {
	return syscall.EpollCtl(p.fd, operation, fd, &syscall.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLRDHUP | unix.EPOLLET, Fd: int32(fd)})
}

// remove must come before the descriptor is closed or lent, since its number may be reused at once.
func (p *poller) remove(c *connection) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.held, int32(c.fd))
}

// After a round of busyRound events, more have likely come. To ask at once is cheaper
// than a trip through Go's scheduler, which other goroutines get after maxRounds.
const busyRound, maxRounds = 4, 8

func (p *poller) run(ctx context.Context) {
	w, events := p.front.newWorker(), make([]syscall.EpollEvent, 128)
	serveReady := func(epoll uintptr) (interrupt bool) {
		var ready []syscall.EpollEvent
		for range maxRounds {
			ready = readyEvents(epoll, events)
			for _, event := range ready {
				p.serve(w, event)
			}
			if len(ready) < busyRound {
				break
			}
		}
		return len(ready) == len(events) // if there may be more, no new arrival need come to say so
	}
	raw, _ := p.epoll.SyscallConn() // which fails only for a nil file
	context.AfterFunc(ctx, func() { _ = p.epoll.SetReadDeadline(time.Now()) })
	idleTimeout := p.front.server.IdleTimeout
	for p.epoll.SetReadDeadline(time.Now().Add(idleTimeout/100)) == nil && ctx.Err() == nil {
		for raw.Read(serveReady) == nil {
		}
		p.endIdle(time.Now().Add(-idleTimeout))
	}
	p.stop()
}

func (p *poller) serve(w *worker, event syscall.EpollEvent) {
	p.mu.Lock()
	c := p.held[event.Fd]
	p.mu.Unlock()
	if c == nil {
		return // a child process that is starting keeps a closed socket in epoll for a moment
	}
	switch t := w.serve(c); {
	case t.ends():
		p.remove(c)
		p.front.end(*c)
	case t.needsServer():
		p.remove(c)
		_ = p.control(syscall.EPOLL_CTL_DEL, c.fd) // which was added
		p.front.lend(*c, t)
	case t.received == len(w.arrived) || event.Events&unix.EPOLLRDHUP != 0: // there is more to read, if only the end
		_ = p.control(syscall.EPOLL_CTL_MOD, c.fd)
	}
}

func (p *poller) endIdle(since time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for fd, c := range p.held {
		if c.heardAt.Before(since) {
			delete(p.held, fd)
			p.front.end(*c)
		}
	}
}

func (p *poller) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.held {
		p.front.end(*c)
	}
	p.held = nil
	_ = p.epoll.Close()
}
