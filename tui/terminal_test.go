package tui_test

import (
	"regexp"
	"testing"

	"github.com/mcpknock/mcpknock/internal/mcptest"
)

func TestAHangingProbeCanBeLeft(t *testing.T) {
	w := newWorld(t)
	url := mcptest.New(t, mcptest.Config{Gate: mcptest.Hang}).URL
	term := w.add(url)
	term.Shows(url, "Connected", "Knocking")
	term.Press("esc")
	term.Shows("URL or command", url)
	term.Press("enter")
	term.Shows("Knocking")
	term.Press("ctrl+c")
	equal(t, "the exit code", term.Wait(), 0)
	w.isEmpty()
}

func TestKeysAreListedOutsideFieldsAndTypedInside(t *testing.T) {
	term := newWorld(t).start(launch{})
	term.Shows("URL or command")
	term.Type("q?")
	term.Shows("> q?")
	term.Press("ctrl+u")
	enter(term, locked(t).URL)
	term.Shows(askMethod)
	term.Type("?")
	term.Shows("Keys", "ctrl+s save anyway", "ctrl+c quit")
	term.Press("esc")
	term.Shows(askMethod)
	term.Press("q")
	equal(t, "the exit code", term.Wait(), 0)
}

func TestAnyValueOfNoColorTurnsColourOff(t *testing.T) {
	colour := regexp.MustCompile(`\x1b\[([0-9]+;)*(3[0-8]|4[0-8]|9[0-7])[;:m]`)
	for value, coloured := range map[string]bool{"": true, "yes": false, "0": false} {
		t.Run("NO_COLOR="+value, func(t *testing.T) {
			w := newWorld(t)
			w.env = []string{"NO_COLOR=" + value}
			term := w.add(locked(t).URL)
			term.Shows("▲ Locked", "> Bearer token")
			equal(t, "coloured", colour.MatchString(term.Output()), coloured)
		})
	}
}
