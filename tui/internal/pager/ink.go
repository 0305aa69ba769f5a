package pager

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/mcpknock/mcpknock/tui/internal/screen"
)

// ink is the role of some text. The theme gives it a style when it is drawn.
type ink uint8

const (
	plain ink = iota
	strong
	muted
	faint
	accent
	good
	warn
	bad
	jsonKey
	jsonString
	jsonLiteral
	match
	currentMatch
	// firstClass is the ink of classes[0]; the other classes follow.
	firstClass
)

var classes = [...]string{"unknown", "ok", "auth", "unreachable", "not_mcp", "rejected", "server_error", "throttled", "local", "usage", "cancelled"}

func classInk(class string) ink { return firstClass + ink(max(slices.Index(classes[:], class), 0)) }

// pen is the escape sequences around a style's text. A screen of JSON has
// thousands of stretches, too many to render each through the style.
type pen struct{ on, off string }

func pens(t screen.Theme) []pen {
	styles := []lipgloss.Style{
		plain: t.Text, strong: t.Strong, muted: t.Muted, faint: t.Faint, accent: t.Accent,
		good: t.Good, warn: t.Warn, bad: t.Bad,
		jsonKey: t.Accent, jsonString: t.Good, jsonLiteral: t.Warn,
		match: t.Text.Reverse(true), currentMatch: t.Warn.Reverse(true).Bold(true),
	}
	for _, class := range classes {
		styles = append(styles, t.Class(class).Bold(true))
	}
	all := make([]pen, len(styles))
	for i, style := range styles {
		all[i].on, all[i].off, _ = strings.Cut(style.Render("\uFFFC"), "\uFFFC")
	}
	return all
}
