package breakerview

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/mcpknock/mcpknock/internal/palette"
)

// sideBySide is the width from which the calls stand beside the sentence.
const sideBySide = 130

// detail is the part beneath the table, in at most height lines. The sentence
// and the next step come first: calls get the lines that are left.
func (m Model) detail(s Server, height int) []line {
	if height < 2 {
		return nil
	}
	lines := []line{m.rule(s)}
	if height > 11 {
		lines = append(lines, nil)
	}
	width, height := m.width-2*len(margin), height-len(lines)
	if m.width >= sideBySide {
		return append(lines, indent(m.twoColumns(s, width, height), span{text: margin})...)
	}
	body := m.diagnosis(s, width, height)
	if left := height - len(body) - 1; left > 0 {
		body = append(append(body, nil), m.history(s, width, left)...)
	}
	return append(lines, indent(body, span{text: margin})...)
}

func (m Model) twoColumns(s Server, width, height int) []line {
	divider := span{text: "  │  ", color: m.colors.Faint}
	leftWidth := min(width*2/5, 76)
	left := m.diagnosis(s, leftWidth, height)
	right := m.history(s, width-leftWidth-ansi.StringWidth(divider.text), height)
	lines := make([]line, max(len(left), len(right)))
	for i := range lines {
		if i < len(left) {
			lines[i] = left[i]
		}
		lines[i] = append(lines[i].left(leftWidth), divider)
		if i < len(right) {
			lines[i] = append(lines[i], right[i]...)
		}
	}
	return lines
}

// rule divides the table from the detail. It names the server, and says how
// old the knowledge of it is.
func (m Model) rule(s Server) line {
	dashes := func(n int) span { return span{text: strings.Repeat("─", max(n, 0)), color: m.colors.Faint} }
	checked := "not checked yet"
	if !s.Checked.IsZero() {
		checked = "checked " + age(m.snapshot.Now.Sub(s.Checked))
	}
	end := line{{text: " " + checked + " ", color: m.colors.Muted}, dashes(1)}
	if m.width < 40 {
		end = nil
	}
	title := line{blank(1), dashes(1), {text: " " + plain(s.Name), color: m.colors.Accent, bold: true}}
	if s.Target != "" {
		title = append(title, span{text: gap + plain(s.Target), color: m.colors.Muted})
	}
	title = append(title.cut(m.width-end.width()-4), blank(1))
	return slices.Concat(title, line{dashes(m.width - 1 - title.width() - end.width())}, end)
}

func (m Model) diagnosis(s Server, width, height int) []line {
	lines := wrap(plain(s.Summary), width, m.colors.Text)
	for _, step := range s.Next {
		advice := m.advice(step, width-2)
		if len(advice) == 0 {
			continue
		}
		lines = append(lines, append(line{{text: "→ ", color: m.colors.Accent}}, advice[0]...))
		lines = append(lines, indent(advice[1:], blank(2))...)
	}
	return m.atMost(lines, width, height)
}

// advice sets off the command that a piece of advice may end in, and keeps it
// on one line where it can, so that it can be copied.
func (m Model) advice(text string, width int) []line {
	text = plain(text)
	words, command, found := strings.Cut(text, ": mcpknock ")
	if !found {
		return wrap(text, width, m.colors.Muted)
	}
	lines := wrap(words+":", width, m.colors.Muted)
	command = "mcpknock " + command
	if last := &lines[len(lines)-1]; last.width()+1+ansi.StringWidth(command) <= width {
		*last = append(*last, span{text: " " + command, color: m.colors.Accent})
		return lines
	}
	return append(lines, wrap(command, width, m.colors.Accent)...)
}

// atMost drops the lines that do not fit, and shows that it did.
func (m Model) atMost(lines []line, width, height int) []line {
	if len(lines) <= height {
		return lines
	}
	lines[height-1] = append(lines[height-1], span{text: " …", color: m.colors.Muted}).cut(width)
	return lines[:height]
}

// history lists the latest calls, newest first.
func (m Model) history(s Server, width, height int) []line {
	var lines []line
	if len(s.Calls) == 0 {
		for _, hint := range s.Hints {
			lines = append(lines, m.advice(hint, width)...)
		}
		return m.atMost(lines, width, height)
	}
	calls := s.Calls[max(len(s.Calls)-height, 0):]
	tool, outcome := 0, 0
	for _, call := range calls {
		tool = max(tool, ansi.StringWidth(plain(call.Tool)))
		outcome = max(outcome, ansi.StringWidth(m.outcome(call).text))
	}
	// The outcome is the point of a line, so the tool's name gives way to it.
	tool = max(min(tool, width/3, width-timeWidth-outcome-2*len(gap)), 4)
	for _, call := range slices.Backward(calls) {
		lines = append(lines, m.callLine(call, tool, outcome, width))
	}
	return lines
}

const timeWidth = len("15:04:05")

func (m Model) callLine(call Call, toolWidth, outcomeWidth, width int) line {
	l := slices.Concat(
		line{{text: clock(call.Time, m.snapshot.Now), color: m.colors.Muted}}.left(timeWidth+len(gap)),
		line{{text: plain(call.Tool), color: m.colors.Text}}.left(toolWidth),
		line{{text: gap}},
		line{m.outcome(call)}.left(outcomeWidth),
	)
	took := line{{text: latency(call.Took), color: m.colors.Muted}}.right(len(" 999.9 s") + 1)
	if !call.Blocked && l.width()+took.width() <= width {
		l = append(l, took...)
		if text := plain(call.Text); text != "" && l.width()+8 <= width {
			l = append(l, span{text: gap + text, color: m.colors.Muted})
		}
	}
	return l.cut(width)
}

// outcome never gives a blocked call a class: the server did not see it.
func (m Model) outcome(call Call) span {
	if call.Blocked {
		return span{text: notSentGlyph + " not sent", color: m.colors.Muted}
	}
	look := palette.Of(call.Class)
	return span{text: look.Glyph + " " + strings.ToLower(look.Word), color: m.colors.Class(call.Class)}
}
