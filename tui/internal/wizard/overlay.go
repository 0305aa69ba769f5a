package wizard

import (
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
)

// overlay covers the page: with its keys, or with all that did not fit on it.
type overlay struct {
	kind overlayKind
	top  int
}

type overlayKind int

const (
	noOverlay overlayKind = iota
	keysOverlay
	allOverlay
)

func (w *wizard) showKeys() tea.Cmd { return w.cover(keysOverlay) }
func (w *wizard) showAll() tea.Cmd  { return w.cover(allOverlay) }

func (w *wizard) cover(kind overlayKind) tea.Cmd {
	w.overlay = overlay{kind: kind}
	return nil
}

func (w *wizard) overlayActions() []action {
	scroll := func(help string, by int, keys ...string) action {
		binding := key.NewBinding(key.WithKeys(keys...), key.WithHelp(help, "scroll"))
		binding.SetEnabled(w.overlay.kind == allOverlay)
		return action{binding, func() tea.Cmd {
			w.overlay.top = max(min(w.overlay.top+by, len(w.rows())-w.height()), 0)
			return nil
		}}
	}
	dismiss := key.NewBinding(key.WithKeys("esc", "enter", "?", "ctrl+o"), key.WithHelp("esc", "close"))
	return []action{
		scroll("↑↓", -1, "up", "k"), scroll("", 1, "down", "j"),
		scroll("", -w.height(), "pgup"), scroll("", w.height(), "pgdown", "space"),
		{dismiss, func() tea.Cmd { return w.cover(noOverlay) }},
		on("q", "quit", func() tea.Cmd { return tea.Quit }),
	}
}

func (w *wizard) overlayKey(press tea.KeyPressMsg) tea.Cmd {
	for _, a := range w.overlayActions() {
		if key.Matches(press, a.Binding) {
			return a.do()
		}
	}
	return nil
}

func (w *wizard) overlayView() (lines []string, bindings []key.Binding) {
	switch w.overlay.kind {
	case noOverlay:
		return nil, nil
	case keysOverlay:
		help := w.frame.Theme.Help(w.frame.Width-2*margin, w.height(), append(w.bindings(), quitKey())...)
		lines = indented(strings.Split(help, "\n"))
	case allOverlay:
		rows := w.rows()
		for _, r := range rows[min(w.overlay.top, len(rows)):] {
			lines = append(lines, r.line())
		}
	}
	for _, a := range w.overlayActions() {
		bindings = append(bindings, a.Binding)
	}
	return lines, bindings
}
