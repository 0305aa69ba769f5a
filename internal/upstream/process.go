package upstream

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpknock/mcpknock/internal/fault"
	"github.com/mcpknock/mcpknock/internal/redact"
	"github.com/mcpknock/mcpknock/internal/rpc"
)

const (
	// A server has this long to exit by itself once its input is closed, and
	// as long again after it is asked to.
	exitWait = 500 * time.Millisecond
	// Output that is still in a pipe is read well within this time.
	drainWait = 200 * time.Millisecond
)

// A process is a server's command, with everything that it starts.
type process struct {
	cmd           *exec.Cmd
	group         group
	stdin, stdout *os.File
	stderr        *tail
	exited        chan struct{}
	stop          func()
}

func startProcess(t Target, masker *redact.Masker, onStderr func(string)) (*process, *fault.Fault) {
	cmd, f := command(t, masker)
	if f != nil {
		return nil, f
	}
	// Pipes of our own, so that waiting for the child waits for no grandchild.
	childIn, stdin, err1 := os.Pipe()
	stdout, childOut, err2 := os.Pipe()
	stderr, childErr, err3 := os.Pipe()
	defer closeAll(childIn, childOut, childErr)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = childIn, childOut, childErr
	p := &process{
		cmd: cmd, stdin: stdin, stdout: stdout, exited: make(chan struct{}),
		stderr: &tail{masker: masker, onLine: onStderr, done: make(chan struct{})},
	}
	err := errors.Join(err1, err2, err3)
	if err == nil {
		err = p.run()
	}
	if err != nil {
		closeAll(stdin, stdout, stderr)
		return nil, notRunnable(t, masker, "cannot be started ("+fault.Reason(err)+")",
			"Check that it is a program for this machine, and that a script's first line names an interpreter that exists.")
	}
	go p.stderr.follow(stderr)
	p.stop = sync.OnceFunc(func() {
		p.end()
		closeAll(stdout, stderr)
	})
	return p, nil
}

// run starts the command. Linux signals a child when the thread that started
// it ends, so that thread is kept for as long as the child lives.
func (p *process) run() error {
	started := make(chan error)
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		var err error
		p.group, err = startGroup(p.cmd)
		started <- err
		if err == nil {
			_ = p.cmd.Wait() // ProcessState has the outcome
			close(p.exited)
		}
	}()
	return <-started
}

// end closes the child's input, then asks, then insists.
func (p *process) end() {
	p.stdin.Close()
	if !closedWithin(p.exited, exitWait) {
		p.group.terminate()
		closedWithin(p.exited, exitWait)
	}
	p.group.kill()
	<-p.exited
	closedWithin(p.stderr.done, drainWait)
}

func (p *process) exitFault() *fault.Fault {
	state := p.cmd.ProcessState
	f := &fault.Fault{Cause: fault.ProcessExited, Code: state.ExitCode(), Stderr: p.stderr.String()}
	f.Detail = fmt.Sprintf("exited with code %d", f.Code)
	if !state.Exited() {
		f.Detail = "was ended (" + state.String() + ")"
	}
	if f.Stderr == "" {
		f.Hint = []string{"It printed nothing. Run it by hand, and check that it serves MCP on stdio: some need an argument such as \"stdio\"."}
	}
	return f
}

func command(t Target, masker *redact.Masker) (*exec.Cmd, *fault.Fault) {
	if t.Dir != "" {
		if info, err := os.Stat(t.Dir); err != nil || !info.IsDir() {
			return nil, notRunnable(t, masker, "cannot start in "+redact.Line(t.Dir, 200)+", which is not a folder", "Name another folder with --cwd.")
		}
	}
	// The folders that it worked with come first; those of today may add to them.
	var folders []string
	for _, folder := range slices.Concat(filepath.SplitList(t.Path), filepath.SplitList(os.Getenv("PATH"))) {
		if !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	path := cmp.Or(t.Env["PATH"], strings.Join(folders, string(os.PathListSeparator)))
	program, f := lookPath(t, path, masker)
	if f != nil {
		return nil, f
	}
	cmd := exec.Command(program, t.Command[1:]...)
	cmd.Dir = t.Dir
	cmd.Env = append(cmd.Environ(), "PATH="+path)
	for name, value := range t.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd, nil
}

// lookPath is exec.LookPath for another PATH and folder than our own.
func lookPath(t Target, path string, masker *redact.Masker) (string, *fault.Fault) {
	name := t.Command[0]
	inDir := func(file string) string {
		if !filepath.IsAbs(file) {
			file, _ = filepath.Abs(filepath.Join(t.Dir, file))
		}
		return file
	}
	if filepath.Base(name) != name {
		program, err := exec.LookPath(inDir(name))
		switch {
		case err == nil:
			return program, nil
		case errors.Is(err, os.ErrPermission):
			return "", notRunnable(t, masker, "is not executable", "Make it executable with chmod +x, or put its interpreter before it.")
		case !strings.Contains(name, " "):
			return "", notRunnable(t, masker, "was not found", "Check the path, or give a name that is on PATH.")
		}
	}
	for _, folder := range filepath.SplitList(path) {
		if program, err := exec.LookPath(filepath.Join(folder, name)); err == nil && filepath.IsAbs(folder) {
			return program, nil
		}
	}
	f := notRunnable(t, masker, "was not found on PATH")
	if strings.Contains(name, " ") {
		f.Hint = []string{"No shell splits it: give the program and each argument as separate words."}
	}
	return "", f
}

func notRunnable(t Target, masker *redact.Masker, why string, hints ...string) *fault.Fault {
	name := redact.Line(masker.String(t.Command[0]), 200)
	return &fault.Fault{Cause: fault.CommandNotFound, Detail: name + " " + why, Hint: hints}
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		file.Close()
	}
}

func closedWithin(c <-chan struct{}, d time.Duration) bool {
	select {
	case <-c:
		return true
	case <-time.After(d):
		return false
	}
}

// A tail keeps the last lines that a command printed.
type tail struct {
	masker *redact.Masker
	onLine func(string)
	done   chan struct{}

	mu    sync.Mutex
	lines []string
}

const (
	// Enough for a stack trace and the message above it.
	tailLines     = 30
	tailLineBytes = 16 << 10
	tailLineRunes = 400
)

func (t *tail) follow(r io.Reader) {
	defer close(t.done)
	lines := rpc.NewLines(r, tailLineBytes)
	lines.BareCR = true
	for {
		line, err := lines.Next()
		if errors.Is(err, rpc.ErrTooLarge) {
			line = []byte("(a very long line)")
		} else if err != nil {
			return
		}
		t.add(line)
	}
}

func (t *tail) add(raw []byte) {
	line := strings.TrimRight(string(raw[:min(len(raw), tailLineBytes)]), " \t")
	if line == "" {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lines = append(t.lines[max(0, len(t.lines)-tailLines+1):], line)
	if t.onLine != nil {
		t.onLine(t.shown(line))
	}
}

// Colour codes inside a secret would hide it from the masker, so they go first.
func (t *tail) shown(line string) string {
	runes := []rune(t.masker.String(redact.Clean(line)))
	if len(runes) > tailLineRunes {
		return string(runes[:tailLineRunes]) + "…"
	}
	return string(runes)
}

// String is the lines, masked and cleaned.
func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	shown := make([]string, len(t.lines))
	for i, line := range t.lines {
		shown[i] = t.shown(line)
	}
	return strings.Join(shown, "\n")
}
