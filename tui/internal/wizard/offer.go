package wizard

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/mcpknock/mcpknock/internal/clientconfig"
	"github.com/mcpknock/mcpknock/internal/redact"
	"github.com/mcpknock/mcpknock/store"
	"github.com/mcpknock/mcpknock/tui/internal/screen"
)

// offer is the list, below the first field, of the servers that this machine's
// clients have and the store has not.
type offer struct {
	entries []clientconfig.Entry
	// unread counts the files and entries that could not be taken.
	unread int
	// cursor counts from 1. At 0 the field has the focus.
	cursor int
}

// discovered brings the offer to the wizard that looked for it.
type discovered struct {
	by    *wizard
	offer offer
}

func (w *wizard) discover() tea.Cmd {
	if w.deps.Clients == nil {
		return nil
	}
	machine, st := *w.deps.Clients, w.deps.Gateway.Store()
	return func() tea.Msg {
		// A store that cannot be read says so when a server is saved.
		stored, _ := st.List()
		return discovered{w, newOffer(clientconfig.Discover(machine), stored)}
	}
}

func newOffer(found clientconfig.Found, known []store.Server) offer {
	o := offer{unread: len(found.Problems)}
	// Of a server that several clients have, the copy that is ready to use is kept.
	rank := func(e clientconfig.Entry) int { return min(len(obstacle(e)), 1) }
	slices.SortStableFunc(found.Entries, func(a, b clientconfig.Entry) int { return cmp.Compare(rank(a), rank(b)) })
	for _, e := range found.Entries {
		switch {
		case e.Skip != "":
		case e.Problem != "":
			o.unread++
		case !slices.ContainsFunc(known, func(s store.Server) bool { return clientconfig.SameServer(s, e.Server) }):
			o.entries, known = append(o.entries, e), append(known, e.Server)
		}
	}
	return o
}

// offerActions are the first page's keys. Enter belongs to whatever has the focus.
func (w *wizard) offerActions() []screen.Action {
	o := &w.offer
	enter := screen.On("enter", "probe", w.submitTarget)
	if !w.offerShows() {
		return []screen.Action{enter}
	}
	if o.cursor > 0 {
		enter.Do = func() tea.Cmd { return w.pick(o.entries[o.cursor-1], w.askTarget) }
	}
	move := func(help string, by int, keys ...string) screen.Action {
		return screen.On(help, "pick one", func() tea.Cmd {
			w.focusOffer((o.cursor + by + len(o.entries) + 1) % (len(o.entries) + 1))
			return nil
		}, keys...)
	}
	return []screen.Action{enter, move("↑↓", 1, "down", "tab"), move("", -1, "up", "shift+tab"), w.takeAllAction(o.entries)}
}

// offerShows reports whether an entry is in sight. Keys must not start or save
// what the user cannot see.
func (w *wizard) offerShows() bool {
	return len(w.offer.entries) > 0 && len(w.offerLines(w.height()-len(w.rows())-len(w.controls()))) > 0
}

func (w *wizard) focusOffer(cursor int) {
	w.offer.cursor = cursor
	if input := w.page.form.fields[0].input; cursor > 0 {
		input.Blur()
	} else {
		input.Focus()
	}
}

// offerLines draws the offer in at most height lines, which include the cursor's.
func (w *wizard) offerLines(height int) []string {
	t, o := w.frame.Theme, w.offer
	var foot []string
	if o.unread > 0 {
		foot = []string{screen.Cut("  "+t.Warn.Render("! ")+t.Muted.Render(strconv.Itoa(o.unread)+
			" could not be read. To see why: mcpknock import --dry-run"), w.width())}
	}
	const head = 2
	room := min(height-head-len(foot), len(o.entries))
	if room < 0 || room == 0 && (len(o.entries) > 0 || o.unread == 0) {
		return nil
	}
	title, bar, place := t.Muted, "  ", ""
	if o.cursor > 0 {
		title, bar = t.Title, t.Accent.Render("┃")+" "
	}
	top := max(o.cursor-room, 0)
	if room < len(o.entries) {
		place = t.Muted.Render(strconv.Itoa(top+1) + "–" + strconv.Itoa(top+room) + " of " + strconv.Itoa(len(o.entries)))
	}
	lines := []string{"", screen.Spread(w.width(), bar+title.Render("Already configured on this machine"), place)}
	const widestName, gap = 24, 2
	names, origins := 0, 0
	for _, e := range o.entries {
		names, origins = max(names, min(len(e.Name), widestName)+gap), max(origins, ansi.StringWidth(origin(e)))
	}
	for i, e := range o.entries[top : top+room] {
		mark, name, detail := "  ", t.Text, t.Muted
		if top+i+1 == o.cursor {
			mark, name, detail = t.Title.Render("> "), t.Title, t.Text
		}
		line := bar + mark + name.Render(screen.Pad(screen.Cut(e.Name, widestName), names)) +
			t.Muted.Render(screen.Pad(origin(e), origins+gap)) + detail.Render(redact.Line(targetText(e.Server.Masked()), widest))
		lines = append(lines, screen.Cut(line, w.width()))
	}
	return append(lines, foot...)
}

// origin names the client that has an entry.
func origin(e clientconfig.Entry) string {
	name := redact.Line(filepath.Base(e.File), 20)
	if client, err := clientconfig.Find(e.Client); err == nil {
		name = client.Title
	}
	if e.Disabled {
		name += " (off)"
	}
	return name
}
