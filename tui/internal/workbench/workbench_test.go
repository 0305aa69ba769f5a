package workbench

import (
	"encoding/json"
	"fmt"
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
const patience = time.Minute

// A rig stands in for the root: it runs a workbench on a real store and server.
type rig struct {
	t     testing.TB
	model *model
	inbox chan tea.Msg
}

// newRig returns once the lists are loaded.
func newRig(t testing.TB, server *mcptest.Server) *rig {
	t.Helper()
	st, err := store.Open(store.Options{Home: t.TempDir(), Secrets: "file"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { st.Close() })
	if _, err := st.Add(store.Server{Name: "notes", URL: server.URL}); err != nil {
		t.Fatal(err)
	}
	var work sync.WaitGroup
	t.Cleanup(work.Wait)
	deps := screen.Deps{Ctx: t.Context(), Gateway: gateway.New(st, gateway.Options{}), Go: work.Go}
	r := &rig{t: t, model: New(deps, "notes").(*model), inbox: make(chan tea.Msg, 64)}
	r.resize(80, 24)
	r.run(r.model.Init())
	r.settle()
	return r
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

// settle waits until no job is left.
func (r *rig) settle() {
	r.t.Helper()
	for timeout := time.After(patience); r.model.busy > 0; {
		select {
		case msg := <-r.inbox:
			r.send(msg)
		case <-timeout:
			r.t.Fatalf("still busy:\n%s", r.model.View())
		}
	}
}

func (r *rig) resize(width, height int) {
	r.send(screen.Frame{Width: width, Height: height, Dark: true, Theme: screen.NewTheme(true)})
}

func (r *rig) press(keys ...string) {
	named := map[string]rune{"enter": tea.KeyEnter, "esc": tea.KeyEscape, "up": tea.KeyUp, "down": tea.KeyDown, "pgdown": tea.KeyPgDown, "pgup": tea.KeyPgUp}
	for _, k := range keys {
		press := tea.KeyPressMsg{Code: rune(k[0]), Text: k}
		if code, found := named[k]; found {
			press = tea.KeyPressMsg{Code: code}
		}
		r.send(press)
		r.settle()
	}
}

func tool(name, more string) json.RawMessage {
	return json.RawMessage(`{"name":"` + name + `","description":"Find the 漢字 notes that match a query, newest first.",` + more +
		`"inputSchema":{"type":"object","properties":{"query":{"type":"string"}}}}`)
}

const destructive = `"annotations":{"destructiveHint":true},`

func TestEveryStageFitsEverySize(t *testing.T) {
	server := mcptest.New(t, mcptest.Config{})
	server.SetTools(tool(strings.Repeat("長い", 60), destructive), tool("other", ""))
	r := newRig(t, server)
	for _, key := range strings.Fields("? esc i enter enter y w m u esc 2 3 4 5 w") {
		r.press(key)
		for _, size := range [][2]int{{0, 0}, {1, 1}, {7, 4}, {30, 10}, {120, 5}, {200, 60}, {80, 24}} {
			r.resize(size[0], size[1])
			lines := strings.Split(r.model.View(), "\n")
			if len(lines) != max(size[1], 1) {
				t.Errorf("after %s at %v: %d lines", key, size, len(lines))
			}
			for _, line := range lines {
				if ansi.StringWidth(line) > size[0] {
					t.Errorf("after %s at %v: too wide: %q", key, size, line)
				}
			}
		}
	}
}

func TestAToolThatTurnsDestructiveDuringARunIsConfirmed(t *testing.T) {
	server := mcptest.New(t, mcptest.Config{})
	server.SetTools(tool("find", ""))
	r := newRig(t, server)
	r.press("enter")
	server.SetTools(tool("new", ""), tool("find", destructive))
	r.run(r.model.reload())
	r.settle()
	r.press("enter")
	if server.Calls() != 0 || !strings.Contains(r.model.View(), "Call find?") {
		t.Errorf("%d calls, and the screen:\n%s", server.Calls(), r.model.View())
	}
	if got := r.model.tools.list.Selected(); got != 1 {
		t.Errorf("row %d is selected, want the tool's new row", got)
	}
}

func TestTheReplayOfAnUnlistedToolIsConfirmed(t *testing.T) {
	server := mcptest.New(t, mcptest.Config{})
	r := newRig(t, server)
	r.run(r.model.grant(request{replay: &gateway.Call{Name: "hidden"}}))
	r.settle()
	if server.Calls() != 0 || !strings.Contains(r.model.View(), "Call hidden?") {
		t.Errorf("%d calls, and the screen:\n%s", server.Calls(), r.model.View())
	}
}

func TestARefusedCallFromTheJournalIsOfferedOnlyAfterASave(t *testing.T) {
	server := mcptest.New(t, mcptest.Config{})
	r := newRig(t, server)
	for _, saved := range []bool{false, true} {
		r.model.grant(request{auth: true, replay: &gateway.Call{Name: "echo", Arguments: json.RawMessage(`{"text":"hi"}`)}})
		r.send(screen.Done{Saved: saved})
		r.settle()
		if server.Calls() != 0 || strings.Contains(r.model.View(), "Call echo again?") != saved {
			t.Errorf("saved is %v: %d calls, and the screen:\n%s", saved, server.Calls(), r.model.View())
		}
	}
	if r.press("enter"); server.Calls() != 1 {
		t.Errorf("%d calls after Enter, want 1", server.Calls())
	}
}

// keystrokes measures one key and the whole frame that it draws.
func (r *rig) keystrokes(b *testing.B, forth, back string) {
	for _, size := range [][2]int{{80, 24}, {200, 60}} {
		b.Run(fmt.Sprintf("%dx%d", size[0], size[1]), func(b *testing.B) {
			r.resize(size[0], size[1])
			for i := 0; b.Loop(); i++ {
				r.press([]string{forth, back}[i/400%2])
				r.model.View()
			}
		})
	}
}

func BenchmarkKeystrokeInTools(b *testing.B) {
	for _, n := range []int{500, 5000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			server, tools := mcptest.New(b, mcptest.Config{}), make([]json.RawMessage, n)
			for i := range tools {
				tools[i] = tool(fmt.Sprintf("tool_%04d", i), "")
			}
			server.SetTools(tools...)
			r := newRig(b, server)
			if len(r.model.tools.subjects) != n {
				b.Fatal(r.model.View())
			}
			r.keystrokes(b, "down", "up")
		})
	}
}

func BenchmarkKeystrokeInAResult(b *testing.B) {
	for _, megabytes := range []int{2, 20} {
		b.Run(fmt.Sprintf("%dMB", megabytes), func(b *testing.B) {
			const line = `a line of a long result, which goes on for some time before it ends.\n`
			result := json.RawMessage(`{"content":[{"type":"text","text":"` + strings.Repeat(line, megabytes<<20/len(line)) + `"}]}`)
			server := mcptest.New(b, mcptest.Config{})
			server.Handle("tools/call", func(json.RawMessage) (any, *mcptest.Error) { return result, nil })
			r := newRig(b, server)
			r.press("enter", "enter")
			if !strings.Contains(r.model.View(), "a long result") {
				b.Fatal(r.model.View())
			}
			r.keystrokes(b, "pgdown", "pgup")
		})
	}
}
