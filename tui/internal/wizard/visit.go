package wizard

import (
	"net/url"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/mcpknock/mcpknock/internal/gateway"
	"github.com/mcpknock/mcpknock/internal/redact"
	"github.com/mcpknock/mcpknock/tui/internal/screen"
)

// visit is the page that waits while the user signs in somewhere else. It is
// drawn anew without show, which would end the job that it waits for.
type visit struct {
	*wizard
	gateway.Visit
	cancel screen.Action
	// typed is the redirect in the field, and pasted takes it to the sign-in.
	typed  string
	pasted chan<- string
}

func (v *visit) open() {
	v.job.label, v.ahead = "Waiting for you to sign in", nil
	v.draw()
}

// draw shows where to go; news follows that.
func (v *visit) draw(news ...note) tea.Cmd {
	p := page{phase: phaseAuth, live: true, notes: append(v.directions(), news...)}
	copyLink := screen.On("ctrl+y", "copy the link", func() tea.Cmd {
		// Whether a terminal obeys cannot be known.
		v.draw(note{toneGood, screen.Copied})
		return tea.SetClipboard(v.URL)
	})
	p.actions = []screen.Action{copyLink, v.cancel}
	if v.UserCode == "" {
		// The address holds the authorization code, so it is masked like a key.
		p.form = &form{fields: []*field{{
			title: "Browser on another machine?", hint: "Its last page will not load. Paste that page's address here.",
			value: &v.typed, secret: true, tidy: unwrapped,
		}}}
		p.actions = []screen.Action{screen.On("enter", "use the address", v.submit), copyLink, v.cancel}
	}
	v.replacePage(p)
	return nil
}

func (v *visit) directions() []note {
	link := note{toneLink, v.URL}
	switch {
	case v.UserCode != "":
		return []note{
			{toneLead, "Your code:"}, {toneCode, v.UserCode},
			{toneLead, "Open this link on any device, and enter or confirm the code:"}, link,
		}
	case v.Opened:
		return []note{{toneLead, "Sign in with the browser that has opened. If none did, open this link:"}, link}
	default:
		return []note{{toneLead, "No browser could be started. Open this link in one, and sign in:"}, link}
	}
}

// submit hands the redirect over. A slip is caught here, where it does not
// cost the sign-in.
func (v *visit) submit() tea.Cmd {
	address := unwrapped(v.typed)
	if address == "" {
		return nil
	}
	if v.typed = ""; !isRedirect(address) {
		return v.draw(note{toneBad, "That is not the address that the sign-in ends at, which has code= in it."})
	}
	select {
	case v.pasted <- address:
	default:
	}
	return v.draw()
}

// unwrapped joins an address that was copied from several lines.
func unwrapped(text string) string {
	return strings.Trim(strings.Join(strings.Fields(text), ""), `"'`)
}

func isRedirect(address string) bool {
	_, query, _ := strings.Cut(address, "?")
	values, _ := url.ParseQuery(query) // what can be read of it is enough
	return values.Has("code") || values.Has("error")
}

// linkRows breaks an address at the terminal's edge, with no margin or mark to
// spoil a selection. As a hyperlink, each piece opens the whole.
func (w *wizard) linkRows(address string) []row {
	address = redact.Line(address, 0)
	style := w.frame.Theme.Accent.Hyperlink(address)
	var rows []row
	for line := range strings.SplitSeq(ansi.Hardwrap(address, max(w.frame.Width, 1), true), "\n") {
		rows = append(rows, row{style.Render(line), worthLink})
	}
	return rows
}
