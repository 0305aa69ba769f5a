package upstream

import "syscall"

// dieWithParent covers the one exit that mcpknock cannot clean up after: kill -9.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGTERM }
