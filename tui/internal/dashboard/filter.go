package dashboard

import (
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
)

func newFilter() textinput.Model {
	input := textinput.New()
	input.Prompt = "/ "
	input.Placeholder = "name, target or state"
	input.CharLimit = 200
	// The terminal's own paste works everywhere; this one starts a program.
	input.KeyMap.Paste.SetEnabled(false)
	return input
}

func (m *model) styleFilter() {
	t := m.frame.Theme
	state := textinput.StyleState{Prompt: t.Title, Text: t.Text, Placeholder: t.Faint}
	m.filter.SetStyles(textinput.Styles{
		Focused: state, Blurred: state,
		Cursor: textinput.CursorStyle{Color: t.Palette.Accent},
	})
	m.filter.SetWidth(max(m.frame.Width-2*len(margin)-len(m.filter.Prompt), 1))
}

func (m *model) pressInFilter(msg tea.KeyPressMsg) tea.Cmd {
	switch {
	case m.keys.clear.is(msg):
		m.clearFilter()
	case m.keys.keep.is(msg):
		m.mode = browsing
		m.filter.Blur()
	case msg.Text == "" && (m.keys.move.is(msg) || m.keys.page.is(msg)):
		m.panel, _ = m.panel.Update(msg)
	default:
		return m.typeInFilter(msg)
	}
	return nil
}

// typeInFilter does nothing unless the filter has the focus.
func (m *model) typeInFilter(msg tea.Msg) (cmd tea.Cmd) {
	m.filter, cmd = m.filter.Update(msg)
	m.panel.SetFilter(m.filter.Value())
	return cmd
}

func (m *model) clearFilter() {
	m.mode = browsing
	m.filter.Blur()
	m.filter.Reset()
	m.panel.SetFilter("")
}
