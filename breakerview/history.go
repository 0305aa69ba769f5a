package breakerview

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/mcpknock/mcpknock/internal/palette"
)

const (
	timeWidth = len(time.TimeOnly)
	tookWidth = len(gap + "99 calls")
	// leastText is the fewest cells in which a call's text is worth starting.
	leastText = 8
)

// A run is a line of the history: one call, or blocked calls to one tool in a
// row. An agent that hammers would otherwise push the cause out of view.
type run struct {
	Call  // the latest
	count int
	since time.Time
}

// latestRuns returns at most limit runs, newest first.
func latestRuns(calls []Call, limit int) []run {
	var runs []run
	for _, call := range slices.Backward(calls) {
		last := len(runs) - 1
		switch {
		case last >= 0 && call.Blocked && runs[last].Blocked && runs[last].Tool == call.Tool:
			runs[last].count++
			runs[last].since = call.Time
		case len(runs) == limit:
			return runs
		default:
			runs = append(runs, run{Call: call, count: 1})
		}
	}
	return runs
}

// history lists the latest calls, or the hints while there are none.
func (m Model) history(s Server, width, height int) []line {
	var lines []line
	if len(s.Calls) == 0 {
		for _, hint := range s.Hints {
			lines = append(lines, m.advice(hint, width)...)
		}
		return m.atMost(lines, width, height)
	}
	runs := latestRuns(s.Calls, height)
	tool, outcome := 0, 0
	for _, r := range runs {
		tool = max(tool, ansi.StringWidth(plain(r.Tool)))
		outcome = max(outcome, ansi.StringWidth(m.outcome(r.Call).text))
	}
	// The outcome is the point of a line, so the tool's name gives way to it.
	tool = max(min(tool, width/3, width-timeWidth-outcome-2*len(gap)), 1)
	for _, r := range runs {
		l := slices.Concat(
			line{{text: clock(r.Time, m.snapshot.Now), color: m.colors.Muted}}.left(timeWidth+len(gap)),
			line{{text: plain(r.Tool), color: m.colors.Text}}.left(tool),
			line{{text: gap}},
			line{m.outcome(r.Call)}.left(outcome),
		)
		lines = append(lines, append(l, m.particulars(r, width-l.width())...).cut(width))
	}
	return lines
}

// outcome never gives a blocked call a class: the server did not see it.
func (m Model) outcome(call Call) span {
	if call.Blocked {
		return span{text: notSentGlyph + " not sent", color: m.colors.Muted}
	}
	look := palette.Of(call.Class)
	return span{text: look.Glyph + " " + strings.ToLower(look.Word), color: m.colors.Class(call.Class)}
}

// particulars are the time taken and what went wrong, as far as there is room.
func (m Model) particulars(r run, room int) line {
	var took, text string
	switch {
	case !r.Blocked:
		took, text = latency(r.Took), plain(r.Text)
	case r.count > 1:
		took, text = fmt.Sprintf("%d calls", r.count), "since "+clock(r.since, m.snapshot.Now)
	}
	if room < tookWidth {
		return nil
	}
	l := line{{text: took, color: m.colors.Muted}}.right(tookWidth)
	if text != "" && room >= tookWidth+leastText {
		l = append(l, span{text: gap + text, color: m.colors.Muted})
	}
	return l
}
