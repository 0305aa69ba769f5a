package upstream

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A group is a command and its descendants: a job object, which Windows also
// ends when mcpknock is killed.
type group struct {
	job    windows.Handle
	leader *os.Process
}

// startGroup holds the command suspended until it is in the job, or a shim
// could start the real server outside it.
func startGroup(cmd *exec.Cmd) (group, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{
		CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW | windows.CREATE_SUSPENDED,
	}
	if err := interpretBatch(cmd); err != nil {
		return group{}, err
	}
	if err := cmd.Start(); err != nil {
		return group{}, err
	}
	pid := uint32(cmd.Process.Pid)
	g := group{job: newJob(pid), leader: cmd.Process}
	if err := resume(pid); err != nil {
		g.kill()
		_ = cmd.Wait()
		return group{}, err
	}
	return g, nil
}

// interpretBatch hands a batch file to cmd.exe, whose quoting is not that of exec.
func interpretBatch(cmd *exec.Cmd) error {
	if ext := strings.ToLower(filepath.Ext(cmd.Path)); ext != ".cmd" && ext != ".bat" {
		return nil
	}
	line, ok := batchLine(cmd.Path, cmd.Args[1:])
	if !ok {
		return windows.ERROR_BAD_ARGUMENTS
	}
	// Not %SystemRoot%: a client may start the proxy with an empty environment.
	system, err := windows.GetSystemDirectory()
	cmd.Path, cmd.SysProcAttr.CmdLine = filepath.Join(system, "cmd.exe"), line
	return err
}

// newJob returns 0 where jobs are not allowed; then only the leader is ended.
func newJob(pid uint32) windows.Handle {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	// A process that asks to leave the job may, as setsid lets it on Unix.
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK
	_, _ = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if handle, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, pid); err == nil {
		_ = windows.AssignProcessToJobObject(job, handle)
		_ = windows.CloseHandle(handle)
	}
	return job
}

// resume has to search for the process's threads, since exec keeps no handle to one.
func resume(pid uint32) error {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPTHREAD, 0)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(snapshot) }()
	var outcome error = windows.ERROR_NOT_FOUND
	entry := windows.ThreadEntry32{Size: uint32(unsafe.Sizeof(windows.ThreadEntry32{}))}
	for err = windows.Thread32First(snapshot, &entry); err == nil; err = windows.Thread32Next(snapshot, &entry) {
		// A virus scanner may have added a thread of its own, which need not open.
		if entry.OwnerProcessID == pid && resumeThread(entry.ThreadID) == nil {
			outcome = nil
		}
	}
	return outcome
}

func resumeThread(id uint32) error {
	thread, err := windows.OpenThread(windows.THREAD_SUSPEND_RESUME, false, id)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(thread) }()
	_, err = windows.ResumeThread(thread)
	return err
}

// Windows has no polite signal for a process without a console.
func (g group) terminate() { _ = g.leader.Kill() }

func (g group) kill() {
	_ = g.leader.Kill()
	if g.job != 0 {
		_ = windows.TerminateJobObject(g.job, 1)
		_ = windows.CloseHandle(g.job)
	}
}
