package installer

import (
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
)

// action is a key and what it does. Help is made from the same bindings.
type action struct {
	key.Binding
	do func() tea.Cmd
}

func on(label, help string, do func() tea.Cmd, keys ...string) action {
	return action{key.NewBinding(key.WithKeys(keys...), key.WithHelp(label, help)), do}
}

func (a action) when(enabled bool) action {
	a.SetEnabled(enabled)
	return a
}

func (m *model) actions() []action {
	actions := m.listActions()
	if m.pending != nil {
		actions = m.changeActions()
	}
	help := func() tea.Cmd {
		m.helping = true
		return nil
	}
	return append(actions,
		on("esc", "back", m.back, "esc"), on("q", "quit", func() tea.Cmd { return tea.Quit }, "q"), on("?", "keys", help, "?"))
}

func (m *model) listActions() []action {
	if len(m.clients) == 0 {
		return nil
	}
	c := m.clients[m.cursor]
	propose := func(undo bool) func() tea.Cmd {
		return func() tea.Cmd { return m.propose(change{client: c, undo: undo}) }
	}
	move := func(by int) func() tea.Cmd {
		return func() tea.Cmd {
			m.cursor = (m.cursor + by + len(m.clients)) % len(m.clients)
			return nil
		}
	}
	return []action{
		on("enter", "show the change", propose(false), "enter"),
		on("u", "uninstall", propose(true), "u").when(c.installed),
		on("↑↓", "move", move(1), "down", "j"), on("", "", move(-1), "up", "k"),
	}
}

func (m *model) changeActions() []action {
	c := *m.pending
	scroll := func(label string, by int, keys ...string) action {
		return on(label, "scroll", func() tea.Cmd {
			m.scroll(by)
			return nil
		}, keys...).when(m.overflow() > 0)
	}
	rescoped, undone, scope := c, c, "this project only"
	if rescoped.project, undone.undo = !c.project, true; c.project {
		scope = "all projects"
	}

	writes := c.plan != nil && !c.plan.Unchanged
	return []action{
		on("y", "apply", m.apply, "y", "Y").when(writes && !m.reading), on("", "", m.back, "n", "N"),
		on("u", "uninstall", func() tea.Cmd { return m.propose(undone) }, "u").when(!c.undo && c.plan != nil && !writes),
		scroll("↑↓", 1, "down", "j"), scroll("", -1, "up", "k"),
		scroll("", m.height()/2, "pgdown", "space"), scroll("", -m.height()/2, "pgup"),
		on("p", scope, func() tea.Cmd { return m.propose(rescoped) }, "p").when(c.client.hasProjectFile),
	}
}

func (m *model) bindings() []key.Binding {
	var bindings []key.Binding
	for _, a := range m.actions() {
		bindings = append(bindings, a.Binding)
	}
	return bindings
}

func (m *model) press(msg tea.KeyPressMsg) tea.Cmd {
	helping := m.helping
	m.helping = false
	// A write cannot be called back, and any key but q closes the help.
	if (m.writing || helping) && msg.String() != "q" {
		return nil
	}
	for _, a := range m.actions() {
		if key.Matches(msg, a.Binding) {
			return a.do()
		}
	}
	return nil
}

func (m *model) scroll(by int) { m.top = max(min(m.top+by, m.overflow()), 0) }
