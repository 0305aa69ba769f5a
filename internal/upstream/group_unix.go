//go:build unix

package upstream

import (
	"os/exec"
	"syscall"
)

// A group is a command and its descendants: a process group, by its leader.
type group int

// startGroup gives the command a session of its own, so that it can neither
// draw on our terminal nor be stopped for reading from it.
func startGroup(cmd *exec.Cmd) (group, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	dieWithParent(cmd.SysProcAttr)
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	return group(cmd.Process.Pid), nil
}

// A group that is already gone is no error worth reporting.
func (g group) terminate() { _ = syscall.Kill(-int(g), syscall.SIGTERM) }
func (g group) kill()      { _ = syscall.Kill(-int(g), syscall.SIGKILL) }
