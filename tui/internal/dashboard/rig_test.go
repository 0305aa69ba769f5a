package dashboard

import (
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

// A rig stands in for the root: it runs a dashboard on a real store.
type rig struct {
	t       testing.TB
	gateway *gateway.Gateway
	model   *model
	inbox   chan tea.Msg
}

// newRig stores a command under each name. Commands get no knocks, so what the
// screen shows depends on the test alone.
func newRig(t testing.TB, names ...string) *rig {
	t.Helper()
	st, err := store.Open(store.Options{Home: t.TempDir(), Secrets: "file"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { st.Close() })
	noon := time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)
	r := &rig{t: t, gateway: gateway.New(st, gateway.Options{Now: func() time.Time { return noon }})}
	for _, name := range names {
		r.add(store.Server{Name: name, Command: []string{name + "-server", "--token", mcptest.Key}})
	}
	return r
}

func (r *rig) add(s store.Server) store.Server {
	r.t.Helper()
	stored, err := r.gateway.Add(s, nil)
	if err != nil {
		r.t.Fatal(err)
	}
	return stored
}

// start returns once the first picture is on the screen.
func (r *rig) start(only string, tour *screen.Tour) *rig {
	r.t.Helper()
	var work sync.WaitGroup
	r.t.Cleanup(work.Wait)
	r.inbox = make(chan tea.Msg, 64)
	r.model = New(screen.Deps{Ctx: r.t.Context(), Gateway: r.gateway, Tour: tour, Go: work.Go}, only).(*model)
	r.resize(80, 24)
	r.run(r.model.Init())
	r.until("the first picture", func() bool { return !r.model.latest.at.IsZero() })
	return r
}

func (r *rig) resize(width, height int) {
	r.send(screen.Frame{Width: width, Height: height, Dark: true, Theme: screen.NewTheme(true)})
}

func (r *rig) run(cmd tea.Cmd) {
	if cmd != nil {
		go func() { r.inbox <- cmd() }()
	}
}

func (r *rig) send(msg tea.Msg) {
	if batch, ok := msg.(tea.BatchMsg); ok {
		for _, cmd := range batch {
			r.run(cmd)
		}
		return
	}
	_, cmd := r.model.Update(msg)
	r.run(cmd)
}

func keyOf(name string) tea.KeyPressMsg {
	if code, named := map[string]rune{"enter": tea.KeyEnter, "esc": tea.KeyEscape, "down": tea.KeyDown, "up": tea.KeyUp}[name]; named {
		return tea.KeyPressMsg{Code: code}
	}
	return tea.KeyPressMsg{Code: rune(name[0]), Text: name}
}

// press takes the names of keys, with spaces between them.
func (r *rig) press(keys string) *rig {
	for name := range strings.FieldsSeq(keys) {
		r.send(keyOf(name))
	}
	return r
}

func (r *rig) screen() string {
	lines := strings.Split(ansi.Strip(r.model.View()), "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return strings.Join(lines, "\n") + "\n"
}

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

func (r *rig) shows(phrase string) *rig {
	r.t.Helper()
	r.until(phrase, func() bool { return r.has(phrase) })
	return r
}

func (r *rig) hides(phrase string) *rig {
	r.t.Helper()
	if r.has(phrase) {
		r.t.Errorf("%q is on the screen:\n%s", phrase, r.screen())
	}
	return r
}
