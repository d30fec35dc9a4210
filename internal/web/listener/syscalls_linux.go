//go:build (amd64 || arm64) && !plain

package listener

import (
	"math/bits"
	"net/netip"
	"syscall"
	"unsafe"
)

// None of these calls blocks, so they bypass Go's scheduler, and no signal interrupts them.

func accept(listening uintptr) (fd int, peer netip.AddrPort, errno syscall.Errno) {
	var address syscall.RawSockaddrInet6
	size := uint32(unsafe.Sizeof(address))
	accepted, _, errno := syscall.RawSyscall6(syscall.SYS_ACCEPT4, listening,
		uintptr(unsafe.Pointer(&address)), uintptr(unsafe.Pointer(&size)), syscall.SOCK_NONBLOCK|syscall.SOCK_CLOEXEC, 0, 0)
	ip := netip.AddrFrom16(address.Addr).Unmap()
	if address.Family == syscall.AF_INET {
		ip = netip.AddrFrom4((*syscall.RawSockaddrInet4)(unsafe.Pointer(&address)).Addr)
	}
	return int(accepted), netip.AddrPortFrom(ip, bits.ReverseBytes16(address.Port)), errno
}

func receive(fd int, into []byte) (int, syscall.Errno) {
	n, _, errno := syscall.RawSyscall6(syscall.SYS_RECVFROM, uintptr(fd), uintptr(unsafe.Pointer(&into[0])), uintptr(len(into)), 0, 0, 0)
	return max(int(n), 0), errno
}

// send may hold the bytes back for a close that follows, so that both leave in one packet.
func send(fd int, bytes []byte, closeFollows bool) (int, syscall.Errno) {
	flags := uintptr(syscall.MSG_NOSIGNAL)
	if closeFollows {
		flags |= syscall.MSG_MORE
	}
	n, _, errno := syscall.RawSyscall6(syscall.SYS_SENDTO, uintptr(fd), uintptr(unsafe.Pointer(&bytes[0])), uintptr(len(bytes)), flags, 0, 0)
	return max(int(n), 0), errno
}

func closeSocket(fd int) { _, _, _ = syscall.RawSyscall(syscall.SYS_CLOSE, uintptr(fd), 0, 0) }

// readyEvents returns those that epoll has now.
func readyEvents(epoll uintptr, into []syscall.EpollEvent) []syscall.EpollEvent {
	n, _, _ := syscall.RawSyscall6(syscall.SYS_EPOLL_PWAIT, epoll, uintptr(unsafe.Pointer(&into[0])), uintptr(len(into)), 0, 0, 0)
	return into[:max(int(n), 0)]
}
