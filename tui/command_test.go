//go:build unix

package tui_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcpknock/mcpknock/internal/mcptest"
	"github.com/mcpknock/mcpknock/store"
)

func TestACommandGetsTheVariableThatItAsksFor(t *testing.T) {
	w := newWorld(t)
	term := w.start(launch{Add: &store.Server{Command: mcptest.Command("tell=NOTES_API_KEY", "needs=NOTES_API_KEY")}})
	term.Shows("> Set NOTES_API_KEY", "Edit the command")
	term.Press("enter")
	enter(term, "export NOTES_API_KEY='"+mcptest.Key+"'")
	equal(t, "the variable", w.saves(term).Env["NOTES_API_KEY"], mcptest.Key)
}

func TestASlowCommandIsHeardAndEndsWithTheProgram(t *testing.T) {
	w := newWorld(t)
	pidfile := filepath.Join(t.TempDir(), "pids")
	term := w.start(launch{Add: &store.Server{Command: mcptest.Command("pidfile="+pidfile, "slow=5m")}})
	term.Shows("Started", "│ starting")
	term.Press("ctrl+c")
	equal(t, "the exit code", term.Wait(), 0)
	equal(t, "the processes left", survivors(t, pidfile), "")
}

func TestASlowCommandIsHeardAndEndsWithItsWorkbench(t *testing.T) {
	w := newWorld(t)
	pidfile := filepath.Join(t.TempDir(), "pids")
	term := w.bench(store.Server{Command: mcptest.Command("pidfile="+pidfile, "slow=5m")}, "Listing its tools", "│ starting")
	term.Press("esc")
	term.Shows("a add")
	for deadline := time.Now().Add(30 * time.Second); survivors(t, pidfile) != "" && time.Now().Before(deadline); {
		time.Sleep(20 * time.Millisecond)
	}
	equal(t, "the processes left", survivors(t, pidfile), "")
}

// survivors are the processes in a pidfile that still run.
func survivors(t *testing.T, pidfile string) string {
	t.Helper()
	pids, err := os.ReadFile(pidfile)
	must(t, err)
	var running []string
	for pid := range strings.FieldsSeq(string(pids)) {
		// An orphan stays a zombie where the first process reaps nothing.
		state, _ := exec.Command("ps", "-o", "stat=", "-p", pid).Output()
		if s := strings.TrimSpace(string(state)); s != "" && s[0] != 'Z' {
			running = append(running, pid)
		}
	}
	return strings.Join(running, " ")
}
