//go:build !plain

package listener

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// hasHungUp sees the end of the client's data even behind bytes that nobody has read, such as TLS's closing alert.
func hasHungUp(socket syscall.Conn) (gone bool) {
	raw, err := socket.SyscallConn()
	if err == nil {
		err = raw.Control(func(fd uintptr) {
			ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLRDHUP}}, 0) // the next check repeats one that fails
			gone = ready > 0
		})
	}
	return gone || err != nil
}
