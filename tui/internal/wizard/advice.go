package wizard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/mcpknock/mcpknock/probe"
)

// Advice is worded for the command line. These are the commands whose job a
// key does on the pages that show it.
var keyedCommands = []string{
	": mcpknock probe ", ": mcpknock add ", ": mcpknock auth ", ": mcpknock list", ": mcpknock --help",
}

// advice is next without the sentences that end in such a command, or that name
// one of the flags that the page stands in for.
func advice(next []string, flags ...string) []note {
	var notes []note
	for _, line := range next {
		// No page shows the wire, so that command is worth knowing.
		if !strings.Contains(line, " --wire") {
			line = withoutSentence(line, slices.Concat(keyedCommands, flags))
		}
		if line != "" {
			notes = append(notes, note{toneNext, line})
		}
	}
	return notes
}

// withoutSentence ends line before the first sentence that has one of the marks.
func withoutSentence(line string, marks []string) string {
	for _, mark := range marks {
		if before, _, found := strings.Cut(line, mark); found {
			line = before[:strings.LastIndex(before, ". ")+1]
		}
	}
	return line
}

// keyedFlags lists the flags that the menu under the last report stands in for.
func (w *wizard) keyedFlags() []string {
	flags := []string{"--client-id", "--scope", "--no-browser", "--device"}
	if w.found.Cause == probe.CauseTimeout {
		flags = append(flags, "--timeout")
	}
	if w.errand == adding && w.wantsAuthority() {
		flags = append(flags, "--ca-file")
	}
	return flags
}

// retries is the item that tries again and, after a timeout, one that allows
// more time. That time is not stored, where it would limit calls too.
func (w *wizard) retries(label string, again func() tea.Cmd) []item {
	items := []item{{label: label, do: again}}
	if w.found.Cause != probe.CauseTimeout {
		return items
	}
	waited := cmp.Or(w.patience, time.Duration(w.found.MS*float64(time.Millisecond)))
	longer := (2 * waited).Truncate(time.Minute) + time.Minute
	return append(items, item{label: fmt.Sprintf("%s, and wait up to %d min", label, longer/time.Minute), do: func() tea.Cmd {
		w.patience = longer
		return again()
	}})
}
