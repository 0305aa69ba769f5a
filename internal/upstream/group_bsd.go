//go:build unix && !linux

package upstream

import "syscall"

// Only Linux can signal an orphan. Elsewhere it sees its input close.
func dieWithParent(*syscall.SysProcAttr) {}
