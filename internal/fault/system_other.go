//go:build !windows

package fault

import "syscall"

func portable(errno syscall.Errno) syscall.Errno { return errno }
