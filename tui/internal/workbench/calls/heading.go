package calls

import (
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/mcpknock/mcpknock/internal/fault"
	"github.com/mcpknock/mcpknock/internal/redact"
)

// heading is what the tab says above the list or the open call.
func (m *Model) heading() []string {
	f, t, l := m.frame, m.frame.theme, &m.list
	switch {
	case m.open != nil:
		return m.open.heading(f)
	case m.problem != nil:
		lines := f.paragraph(t.Bad.Render("✕ "), m.problem.Error(), t.Text)
		for _, step := range m.problem.Next(fault.Subject{}) {
			lines = append(lines, f.paragraph(t.Accent.Render("→ "), step, t.Muted)...)
		}
		return lines
	case !m.read:
		return f.paragraph("  ", "Reading the journal…", t.Muted)
	case len(l.all) == 0:
		return append(f.paragraph("  ", "No calls yet. Yours appear here, and so do those of an agent that goes through mcpknock:", t.Muted),
			f.paragraph(t.Accent.Render("→ "), "mcpknock install "+m.server+" --client CLIENT", t.Text)...)
	case l.failuresOnly:
		return f.paragraph("  ", fmt.Sprintf("Failures only: %d of %s", l.failures, count(len(l.all))), t.Warn)
	default:
		return f.paragraph("  ", fmt.Sprintf("%s, %d failed, newest first", count(len(l.all)), l.failures), t.Muted)
	}
}

func (d *detail) heading(f frame) []string {
	var lines []string
	t := f.theme
	if d.refusal != "" {
		lines = f.paragraph(t.Bad.Render("✕ "), d.refusal, t.Text)
	}
	if d.line != nil {
		// Whether a terminal obeys cannot be known.
		lines = append(lines, f.paragraph(t.Good.Render("✓ "), "Copied, if this terminal lets programs set the clipboard.", t.Text)...)
	}
	if caveat := d.caveat(); caveat != "" {
		lines = append(lines, f.paragraph(t.Warn.Render("! "), caveat, t.Muted)...)
	}
	if len(lines) > 0 {
		lines = append(lines, "")
	}
	return lines
}

// paragraph wraps text beside a mark of two cells, never at the hyphens of a flag.
func (f frame) paragraph(mark, text string, style lipgloss.Style) []string {
	const hyphen, unbreakable = "-", "\u2011"
	text = strings.ReplaceAll(redact.Line(text, 0), hyphen, unbreakable)
	lines := strings.Split(ansi.Wrap(text, max(f.width-3, 1), ""), "\n")
	for i, line := range lines {
		lines[i], mark = mark+style.Render(strings.ReplaceAll(line, unbreakable, hyphen)), "  "
	}
	return lines
}

func count(calls int) string {
	if calls == 1 {
		return "1 call"
	}
	return fmt.Sprintf("%d calls", calls)
}
