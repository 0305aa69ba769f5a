package calls

import (
	"encoding/json"
	"strings"
	"sync"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/mcpknock/mcpknock/internal/gateway"
	"github.com/mcpknock/mcpknock/internal/mcptest"
	"github.com/mcpknock/mcpknock/store"
	"github.com/mcpknock/mcpknock/tui/internal/screen"
)

// Only a failing test waits this long.
const patience = 30 * time.Second

func TestMain(m *testing.M) {
	mcptest.Main()
	m.Run()
}

// A rig stands in for the workbench, and for an agent that calls the server "notes".
type rig struct {
	t       testing.TB
	gateway *gateway.Gateway
	server  store.Server
	agent   *gateway.Client
	model   *Model
	inbox   chan tea.Msg
	// asked is the latest action that was not zero.
	asked Action
}

func newRig(t testing.TB, s store.Server) *rig {
	t.Helper()
	st, err := store.Open(store.Options{Home: t.TempDir(), Secrets: "file"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { st.Close() })
	noon := time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)
	r := &rig{t: t, gateway: gateway.New(st, gateway.Options{Now: func() time.Time { return noon }}), inbox: make(chan tea.Msg, 64)}
	s.Name = "notes"
	if r.server, err = r.gateway.Add(s, nil); err != nil {
		t.Fatal(err)
	}
	r.agent = r.gateway.Client(r.server, gateway.ClientOptions{Name: "coder"})
	t.Cleanup(r.agent.Close)
	return r
}

// served is a rig on an HTTP server with a key.
func served(t *testing.T, gate mcptest.Gate) *rig {
	t.Helper()
	t.Parallel()
	return newRig(t, store.Server{URL: mcptest.New(t, mcptest.Config{Gate: gate}).URL, Bearer: mcptest.Key})
}

func (r *rig) call(tool, arguments string) *rig {
	r.agent.Call(r.t.Context(), gateway.Call{Name: tool, Arguments: json.RawMessage(arguments)})
	return r
}

func (r *rig) journal(e store.Entry) *rig {
	r.t.Helper()
	e.ServerID, e.Time = r.server.ID, r.gateway.Now()
	if err := r.gateway.Store().Append(e); err != nil {
		r.t.Fatal(err)
	}
	return r
}

func (r *rig) start() *rig {
	r.t.Helper()
	var work sync.WaitGroup
	r.model = New(screen.Deps{Ctx: r.t.Context(), Gateway: r.gateway, Go: work.Go}, "notes")
	r.t.Cleanup(work.Wait)
	r.model.SetFrame(screen.NewTheme(true), 100, 200)
	r.run(r.model.Init())
	r.until("the journal", func() bool { return r.model.read })
	return r
}

func (r *rig) run(cmd tea.Cmd) {
	if cmd != nil {
		go func() { r.inbox <- cmd() }()
	}
}

func (r *rig) send(msg tea.Msg) {
	action, cmd := r.model.Update(msg)
	if action != (Action{}) {
		r.asked = action
	}
	r.run(cmd)
}

// press takes the names of keys, with spaces between them.
func (r *rig) press(keys string) *rig {
	for name := range strings.FieldsSeq(keys) {
		press := tea.KeyPressMsg{Code: rune(name[0]), Text: name}
		if code, named := map[string]rune{"enter": tea.KeyEnter, "esc": tea.KeyEscape, "down": tea.KeyDown}[name]; named {
			press = tea.KeyPressMsg{Code: code}
		}
		r.send(press)
	}
	return r
}

func (r *rig) screen() string { return ansi.Strip(r.model.View()) }

func (r *rig) until(what string, done func() bool) {
	r.t.Helper()
	deadline := time.After(patience)
	for !done() {
		select {
		case msg := <-r.inbox:
			r.send(msg)
		case <-deadline:
			r.t.Fatalf("waited in vain for %s:\n%s", what, r.screen())
		}
	}
}

func (r *rig) has(phrase string) bool {
	return strings.Contains(strings.Join(strings.Fields(r.screen()), " "), phrase)
}

func (r *rig) shows(phrases ...string) *rig {
	r.t.Helper()
	for _, phrase := range phrases {
		r.until(phrase, func() bool { return r.has(phrase) })
	}
	return r
}

func (r *rig) hides(phrases ...string) *rig {
	r.t.Helper()
	for _, phrase := range phrases {
		if r.has(phrase) {
			r.t.Errorf("%q is on the screen:\n%s", phrase, r.screen())
		}
	}
	return r
}
