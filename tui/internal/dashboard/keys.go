package dashboard

import (
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/mcpknock/mcpknock/internal/fault"
	"github.com/mcpknock/mcpknock/tui/internal/screen"
)

// An action is a key, with a word for the footer and a phrase for the help.
type action struct {
	key.Binding
	phrase string
}

func bind(label, word, phrase string, keys ...string) action {
	return action{screen.Bind(label, word, keys...), phrase}
}

type keys struct {
	move, page, ends                            action // the panel's own
	open, add, credential, probe, reset, remove action
	install                                     action
	filter, clear, keep, help, back, quit       action
	yes, no                                     action
}

func newKeys() keys {
	return keys{
		move:       bind("↑↓ k j", "select", "select a server", "up", "down", "k", "j"),
		page:       bind("pgup pgdn", "page", "move by a page", "pgup", "pgdown"),
		ends:       bind("g G", "ends", "go to the first or the last", "home", "end", "g", "G"),
		open:       bind("enter", "open", "open it", "enter"),
		add:        bind("a", "add", "add a server", "a"),
		credential: bind("c", "credential", "change its credential", "c"),
		probe:      bind("p", "probe", "probe it, step by step", "p"),
		install:    bind("i", "install", "install it in a client", "i"),
		reset:      bind("r", "reset", "reset its breaker", "r"),
		remove:     bind("d", "remove", "remove it, with its secrets", "d", "delete"),
		filter:     bind("/", "filter", "filter by name, target or state", "/"),
		clear:      bind("esc", "clear", "clear the filter", "esc"),
		keep:       bind("enter", "keep", "", "enter"),
		help:       action{screen.HelpKey(), "show these keys"},
		back:       bind("esc", "back", "", "esc"),
		quit:       bind("q", "quit", "quit", "q"),
		yes:        bind("y", "remove", "", "y", "Y"),
		no:         bind("n", "keep it", "", "n", "N", "esc", "enter"),
	}
}

// enableKeys turns off the keys that have nothing to act on, which also takes
// them out of the footer and the help.
func (m *model) enableKeys() {
	k := &m.keys
	for _, a := range []*action{&k.move, &k.page, &k.ends, &k.open, &k.credential, &k.probe, &k.install, &k.reset, &k.remove} {
		a.SetEnabled(m.panel.Selected() != "")
	}
	k.add.SetEnabled(m.only == "")
	k.filter.SetEnabled(m.only == "" && len(m.latest.Servers) > 0)
	k.clear.SetEnabled(m.mode == filtering || m.filter.Value() != "")
}

// footerKeys are in order of use: a narrow footer drops them from the end, all
// but the last.
func (m *model) footerKeys() []key.Binding {
	k := m.keys
	var bindings []key.Binding
	for _, a := range map[mode][]action{
		browsing:   {k.clear, k.open, k.add, k.credential, k.probe, k.install, k.reset, k.filter, k.remove, k.quit, k.help},
		filtering:  {k.keep, k.clear},
		confirming: {k.yes, k.no},
		helping:    {k.quit, k.back},
	}[m.mode] {
		bindings = append(bindings, a.Binding)
	}
	return bindings
}

func (m *model) helpKeys() []key.Binding {
	k := m.keys
	var bindings []key.Binding
	for _, a := range []action{
		k.move, k.page, k.ends, k.open, k.probe, k.credential, k.install, k.reset, k.remove,
		k.add, k.filter, k.clear, k.help, k.quit,
	} {
		a.SetHelp(a.Help().Key, a.phrase)
		bindings = append(bindings, a.Binding)
	}
	return bindings
}

func (a action) is(msg tea.KeyPressMsg) bool { return key.Matches(msg, a.Binding) }

func (m *model) press(msg tea.KeyPressMsg) tea.Cmd {
	m.notice, m.wanted = notice{}, ""
	switch {
	case m.mode == filtering:
		return m.pressInFilter(msg)
	case m.keys.quit.is(msg):
		return tea.Quit
	case m.mode == confirming:
		return m.answer(msg)
	case m.mode == helping:
		m.mode = browsing
		return nil
	default:
		return m.browse(msg)
	}
}

func (m *model) browse(msg tea.KeyPressMsg) tea.Cmd {
	k, name := m.keys, m.panel.Selected()
	switch {
	case k.open.is(msg):
		m.Next, m.probed = screen.OpenWorkbench{Name: name}, name
	case k.probe.is(msg):
		m.Next, m.probed = screen.OpenProbe{Name: name}, name
	case k.add.is(msg):
		m.Next = screen.OpenWizard{}
	case k.credential.is(msg):
		m.Next = screen.OpenAuth{Name: name}
	case k.install.is(msg) && m.deps.Clients == nil:
		m.tell("The demo reads and writes none of your clients' files. Outside it, i installs a server in a client.", false)
		m.notice.neutral = true
	case k.install.is(msg):
		m.Next = screen.OpenInstall{Name: name}
	case k.reset.is(msg):
		return m.write("The breaker of "+name+" is closed.", func() error {
			defer m.monitor.Recheck(name)
			return m.deps.Gateway.Reset(name)
		})
	case k.remove.is(msg):
		m.mode, m.doomed = confirming, name
	case k.filter.is(msg):
		m.mode = filtering
		return m.filter.Focus()
	case k.clear.is(msg):
		m.clearFilter()
	case k.help.is(msg):
		m.mode = helping
	default:
		m.panel, _ = m.panel.Update(msg)
	}
	return nil
}

// answer removes the server that was asked about, wherever the selection has
// gone since.
func (m *model) answer(msg tea.KeyPressMsg) tea.Cmd {
	name := m.doomed
	switch {
	case m.keys.yes.is(msg):
		m.mode = browsing
		return m.write("Removed "+name+".", func() error { return m.deps.Gateway.Store().Remove(name) })
	case m.keys.no.is(msg):
		m.mode = browsing
	}
	return nil
}

// write changes the store in work that the program waits for, so that quitting
// straight afterwards cannot leave a server half removed.
func (m *model) write(done string, change func() error) tea.Cmd {
	end := make(chan finished, 1)
	m.deps.Go(func() { end <- finished{done: done, failure: fault.From(change())} })
	return func() tea.Msg { return <-end }
}
