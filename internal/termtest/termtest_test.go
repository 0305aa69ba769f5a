//go:build unix

package termtest

import (
	"os/exec"
	"strings"
	"testing"
)

func TestTheScreenFollowsTheProcess(t *testing.T) {
	script := `printf 'Name? '; read name; printf '\033[2J\033[Hhello\n  %s\n' "$name"; read _; stty size; exit 3`
	term := Start(t, exec.Command("sh", "-c", script), 80, 24)
	term.Shows("Name?")
	term.Type("world")
	term.Press("enter")
	term.Shows("hello world")
	term.Hides("Name?")
	term.Resize(100, 30)
	term.Press("enter")
	if code := term.Wait(); code != 3 {
		t.Errorf("exit code = %d, want 3", code)
	}
	term.Shows("30 100")
}

type failureCounter struct {
	testing.TB

	failures int
}

func (c *failureCounter) Errorf(string, ...any) { c.failures++ }

func TestNeverShowedFindsWhatWasStyledAndErased(t *testing.T) {
	counter := &failureCounter{TB: t}
	term := Start(counter, exec.Command("printf", `sec\033[1mret\033[2J`), 80, 24)
	term.Wait()
	term.Hides("secret")
	term.NeverShowed("secret")
	if counter.failures != 1 || strings.Contains(term.Screen(), "secret") {
		t.Errorf("%d failures, want one, from NeverShowed", counter.failures)
	}
}
