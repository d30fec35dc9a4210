//go:build !linux || plain

package listener

import "syscall"

// hasHungUp can't tell on this system, where a client's leaving shows only when a read or a write fails.
func hasHungUp(syscall.Conn) bool { return false }
