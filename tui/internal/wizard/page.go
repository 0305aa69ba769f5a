package wizard

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/mcpknock/mcpknock/tui/internal/screen"
)

// phase is the part of the walk that a page belongs to.
type phase int

const (
	phaseServer phase = iota
	phaseAuth
	phaseSave
)

// page is one question, or one wait.
type page struct {
	phase phase
	// bare hides the server and the steps of its probe.
	bare bool
	// first marks the page with the first field, and the offer below it.
	first bool
	// live lets the page take keys while its job runs.
	live bool
	// notes is what the page says above its form.
	notes   []note
	form    *form
	widget  *widget
	actions []screen.Action
	// paste takes a paste that no field does.
	paste func(text string) tea.Cmd
	// ahead is how much of what was typed before the page appeared it accepts.
	ahead typeahead
}

type typeahead int

const (
	// aheadNone is for a surprise: keys meant for another page must not choose
	// among things that the user has not seen.
	aheadNone typeahead = iota
	// aheadKeys is for a field that shows its text: an early paste was most
	// likely a secret.
	aheadKeys
	aheadAll
)

// show replaces the page, and abandons any job that the old one waited for.
func (w *wizard) show(p page) tea.Cmd {
	w.Close()
	w.replacePage(p)
	return nil
}

func (w *wizard) replacePage(p page) {
	w.page, w.overlay, w.offer.cursor = p, overlay{}, 0
	w.fit()
}

func (w *wizard) pageActions() []screen.Action {
	if w.page.first {
		return append(w.offerActions(), w.page.actions...)
	}
	return slices.Clone(w.page.actions)
}

// actions lists the keys that work now, in the order of the footer.
func (w *wizard) actions() []screen.Action {
	actions := w.pageActions()
	if _, cut := w.body(); cut && w.page.widget == nil {
		actions = append(actions, screen.On("ctrl+o", "show all", w.showAll))
	}
	if !w.page.typing() {
		actions = append(actions, screen.Quit(), screen.Help(w.showKeys))
	}
	return actions
}

func (w *wizard) input(msg tea.Msg) tea.Cmd {
	press, pressed := msg.(tea.KeyPressMsg)
	if w.overlay.kind != noOverlay {
		return w.overlayKey(press)
	}
	// Once typing ahead has begun, a q or a ? is part of it.
	if pressed && !w.page.widget.takes(press) && (len(w.ahead) == 0 || press.Text == "") {
		if a, found := screen.Pressed(w.actions(), press); found {
			w.ahead = nil
			return a.Do()
		}
	}
	if w.page.first {
		// Whatever is typed or pasted is meant for the field.
		w.focusOffer(0)
	}
	paste, pasted := msg.(tea.PasteMsg)
	switch {
	case w.job != nil && !w.page.live:
		w.ahead = append(w.ahead, msg)
	case pasted && w.page.paste != nil:
		return w.page.paste(paste.Content)
	case w.page.widget != nil:
		return w.page.widget.update(msg)
	default:
		w.page.form.update(msg)
	}
	return nil
}

// replay hands what was typed during a job to the page that followed it.
func (w *wizard) replay() tea.Cmd {
	if w.job != nil {
		return nil
	}
	ahead, accepts := w.ahead, w.page.ahead
	w.ahead = nil
	var cmds []tea.Cmd
	for _, msg := range ahead {
		press, pressed := msg.(tea.KeyPressMsg)
		switch {
		case w.Next != nil, accepts == aheadNone, accepts == aheadKeys && !pressed:
			return tea.Batch(cmds...)
		case w.job != nil:
			w.ahead = append(w.ahead, msg)
		case press.Text == "" || w.page.form.typing():
			cmds = append(cmds, w.input(msg))
		}
	}
	return tea.Batch(cmds...)
}
