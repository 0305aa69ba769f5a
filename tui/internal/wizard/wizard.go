// Package wizard is the screen that adds a server, changes a stored server's
// credential, or probes one. All three are walks through the same pages: probe,
// read what was found, choose a method, enter a secret or sign in, verify, save.
//
// Every page offers a way on and a way back, and every page is replaced within
// the Update that finishes it, so no key can fall between two of them.
package wizard

import (
	"time"

	"charm.land/bubbles/v2/spinner"
	tea "charm.land/bubbletea/v2"

	"github.com/mcpknock/mcpknock/internal/gateway"
	"github.com/mcpknock/mcpknock/store"
	"github.com/mcpknock/mcpknock/tui/internal/screen"
)

// errand is what the wizard was opened for. Its value is shown in the header.
type errand string

const (
	adding   errand = "add"
	rekeying errand = "credential"
	probing  errand = "probe"
)

type wizard struct {
	screen.Router
	deps   screen.Deps
	frame  screen.Frame
	errand errand

	// draft is what was known at the start, and given that with what a snippet
	// adds. base is the server as it is without the credential form, and server
	// the one that was last probed.
	draft, given, base, server store.Server
	// source is nil unless the server came from a snippet or a client's config.
	source *source
	offer  offer
	found  *gateway.Probed
	// standing is how a stored server last refused its credential.
	standing []note
	// taken holds the names of the stored servers.
	taken []string

	// What the user has entered outlives the pages, so going back loses nothing.
	target     veiled
	credential credential
	signIn     signIn
	name       string
	tried      tried
	// patience replaces the timeout of probes, once more time was asked for.
	patience time.Duration

	page    page
	job     *job
	overlay overlay
	// ahead holds what was typed while a job ran.
	ahead []tea.Msg
}

// Add is the wizard for a new server, of which draft may say something.
func Add(deps screen.Deps, draft store.Server) screen.Screen {
	return &wizard{deps: deps, errand: adding, draft: draft, given: draft, name: draft.Name}
}

// Auth is the form that changes the credential of a stored server.
func Auth(deps screen.Deps, name string) screen.Screen {
	return &wizard{deps: deps, errand: rekeying, name: name}
}

// Probe is the report of a stored server, which leads on to its credential.
func Probe(deps screen.Deps, name string) screen.Screen {
	return &wizard{deps: deps, errand: probing, name: name}
}

func (w *wizard) Init() tea.Cmd {
	if w.errand == adding {
		return w.begin()
	}
	return w.load()
}

func (w *wizard) Update(msg tea.Msg) (screen.Screen, tea.Cmd) {
	switch msg := msg.(type) {
	case screen.Frame:
		w.frame = msg
		w.fit()
	case spinner.TickMsg:
		return w, w.job.tick(msg)
	case discovered:
		if msg.by == w {
			w.offer = msg.offer
		}
	case finished:
		return w, w.finish(msg)
	case tea.KeyPressMsg, tea.PasteMsg:
		return w, w.input(msg)
	default:
		if w.page.widget != nil {
			return w, w.page.widget.update(msg)
		}
	}
	return w, nil
}

func (w *wizard) Close() {
	if w.job != nil {
		w.job.cancel()
		w.job = nil
	}
}

// leave goes back to the dashboard with nothing changed.
func (w *wizard) leave() tea.Cmd {
	done := screen.Done{}
	if w.errand != adding {
		done.Select = w.name
	}
	w.Next = done
	return nil
}
