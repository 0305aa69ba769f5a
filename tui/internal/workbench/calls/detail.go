package calls

import (
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/mcpknock/mcpknock/internal/fault"
	"github.com/mcpknock/mcpknock/internal/gateway"
	"github.com/mcpknock/mcpknock/store"
	"github.com/mcpknock/mcpknock/tui/internal/pager"
)

// detail is one call, opened.
type detail struct {
	gateway *gateway.Gateway
	server  string
	entry   store.Entry
	call    gateway.Call
	// whole is true if call is exactly what was sent.
	whole bool

	pager *pager.Model
	// line shows a command line that was copied, over the pager. It is for
	// terminals that do not let a program set the clipboard.
	line *pager.Model
	// refusal is why the last key did nothing.
	refusal string
}

// written is a command line, or why there can be none.
type written struct {
	of   *detail
	line string
	err  error
}

// newDetail may run within Update, since the journal caps every part of an entry.
func newDetail(g *gateway.Gateway, server string, e store.Entry) *detail {
	call, whole := gateway.CallOf(e)
	return &detail{gateway: g, server: server, entry: e, call: call, whole: whole, pager: pager.New(pager.Entry(e))}
}

func (d *detail) top() *pager.Model {
	if d.line != nil {
		return d.line
	}
	return d.pager
}

func (d *detail) replayKey() key.Binding { return bind("r", "replay", d.whole) }
func (d *detail) editKey() key.Binding   { return bind("e", "edit", true) }
func (d *detail) authKey() key.Binding {
	return bind("c", "credential", d.entry.Class == string(fault.Auth))
}
func (d *detail) commandKey() key.Binding { return bind("m", "copy command", d.copyable()) }
func (d *detail) curlKey() key.Binding    { return bind("u", "copy curl", d.copyable()) }

// copyable allows arguments with a mask in them, which can be seen and filled in.
func (d *detail) copyable() bool { return d.whole || len(d.entry.Params) > 0 }

func (d *detail) keys() []key.Binding {
	if d.top().Typing() {
		return d.top().Keys()
	}
	return append([]key.Binding{d.authKey(), d.replayKey(), d.editKey(), backKey(), d.commandKey(), d.curlKey()}, d.top().Keys()...)
}

func (d *detail) closesOn(press tea.KeyPressMsg) bool {
	return key.Matches(press, backKey()) && d.line == nil && !d.pager.Typing()
}

func (d *detail) update(msg tea.Msg) (Action, tea.Cmd) {
	switch msg := msg.(type) {
	case written:
		return Action{}, d.show(msg)
	case tea.KeyPressMsg:
		if d.refusal = ""; !d.top().Typing() {
			return d.press(msg)
		}
	}
	return Action{}, d.top().Update(msg)
}

func (d *detail) press(press tea.KeyPressMsg) (Action, tea.Cmd) {
	call := d.call
	switch {
	case key.Matches(press, d.replayKey()):
		return Action{Replay: &call}, nil
	case key.Matches(press, d.editKey()):
		return Action{Edit: &call}, nil
	case key.Matches(press, d.authKey()) && d.whole:
		return Action{Auth: true, Replay: &call}, nil
	case key.Matches(press, d.authKey()):
		return Action{Auth: true, Edit: &call}, nil
	case key.Matches(press, d.commandKey()):
		return Action{}, d.write(func(s store.Server) (string, error) { return d.gateway.CallLine(s, call), nil })
	case key.Matches(press, d.curlKey()):
		return Action{}, d.write(func(s store.Server) (string, error) { return d.gateway.CurlLine(s, call) })
	case key.Matches(press, backKey()):
		d.line = nil
		return Action{}, nil
	default:
		return Action{}, d.top().Update(press)
	}
}

// write makes a line for the server as it is stored now, which may have
// changed since the call.
func (d *detail) write(line func(store.Server) (string, error)) tea.Cmd {
	return func() tea.Msg {
		s, err := d.gateway.Store().Get(d.server)
		if err != nil {
			return written{of: d, err: err}
		}
		text, err := line(s)
		return written{d, text, err}
	}
}

func (d *detail) show(w written) tea.Cmd {
	switch {
	case w.of != d:
		return nil
	case w.err != nil:
		d.refusal = fault.From(w.err).Error()
		return nil
	default:
		d.line = pager.New(pager.Text(w.line))
		return tea.SetClipboard(w.line)
	}
}

// caveat says why the call cannot be replayed, and what can be done instead.
func (d *detail) caveat() string {
	switch e := d.entry; {
	case d.whole:
		return ""
	case len(e.Params) > 0:
		return "A secret in its arguments was masked, so it cannot be replayed as it is. Press e to fill it in."
	case e.Truncated:
		return "Its arguments were too long to keep, so it cannot be replayed. Press e to enter them."
	case !failed(e):
		return "Its arguments were not kept, since they may be private and nothing failed. To keep an agent's: mcpknock proxy " + d.server + " --trace"
	default:
		return "Its arguments were not kept, so it cannot be replayed. Press e to enter them."
	}
}
