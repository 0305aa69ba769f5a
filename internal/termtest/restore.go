package termtest

import (
	"os"
	"reflect"
	"strings"

	xterm "github.com/charmbracelet/x/term"
	"github.com/creack/pty"
)

// Signal sends the process a signal, as kill does.
func (term *Terminal) Signal(signal os.Signal) {
	term.t.Helper()
	if err := term.cmd.Process.Signal(signal); err != nil {
		term.t.Fatalf("termtest: %v\n%s", err, term.Screen())
	}
}

// Restored checks that a process that has ended left the terminal fit for a shell.
func (term *Terminal) Restored() {
	term.t.Helper()
	output := term.Output()
	for _, mode := range []struct{ left, set, reset string }{
		{"on the alternate screen", "?1049h", "?1049l"},
		{"without a cursor", "?25l", "?25h"},
		{"bracketing pastes", "?2004h", "?2004l"},
		{"reporting the mouse", "?1002h", "?1002l"},
		{"without wrapping", "?7l", "?7h"},
	} {
		if strings.LastIndex(output, "\x1b["+mode.set) > strings.LastIndex(output, "\x1b["+mode.reset) {
			term.t.Errorf("the terminal is left %s", mode.left)
		}
	}
	fresh, tty, err := pty.Open()
	if err != nil {
		term.t.Fatalf("termtest: %v", err)
	}
	defer fresh.Close()
	defer tty.Close()
	want, _ := xterm.GetState(fresh.Fd())
	if got, err := xterm.GetState(term.pty.Fd()); err == nil && !reflect.DeepEqual(got, want) {
		term.t.Errorf("the terminal is left raw or without echo: %+v, want %+v", got, want)
	}
}
