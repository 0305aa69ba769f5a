package wizard

import (
	"context"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/mcpknock/mcpknock/store"
	"github.com/mcpknock/mcpknock/tui/internal/screen"
	"github.com/mcpknock/mcpknock/tui/internal/screentest"
)

// during sends input while a job runs, which then ends on the next page.
func during(t *testing.T, w *wizard, next func() tea.Cmd, input ...tea.Msg) {
	t.Helper()
	w.deps = screen.Deps{Ctx: t.Context(), Go: func(work func()) { work() }}
	w.wait("Knocking", page{}, func(context.Context, *job) func() tea.Cmd { return next })
	for _, msg := range input {
		w.Update(msg)
	}
	w.Update(finished{w.job, next})
}

func TestAnEarlyPasteReachesASecretFieldButNeverTheName(t *testing.T) {
	paste := tea.PasteMsg{Content: "the-key"}
	w := crowded()
	during(t, w, w.askMethod, paste)
	if got := w.credential.pairs[0].value; got != "the-key" {
		t.Errorf("the secret is %q", got)
	}
	w.name = "notes"
	during(t, w, func() tea.Cmd { return w.askName(w.askTarget) }, paste)
	if w.name != "notes" {
		t.Errorf("the name is %q", w.name)
	}
}

func TestAnEarlyEnterChoosesNothingAfterAFailure(t *testing.T) {
	w := crowded()
	during(t, w, w.showFailure, tea.KeyPressMsg{Code: tea.KeyEnter})
	if w.page.form.menu == nil {
		t.Errorf("the failure was left unseen:\n%s", w.View())
	}
}

func TestAnAbandonedJobChangesNothing(t *testing.T) {
	w := crowded()
	w.askTarget()
	w.Update(finished{&job{}, w.showFailure})
	if !w.page.form.typing() {
		t.Errorf("the target field is gone:\n%s", w.View())
	}
}

func TestTheScreenBeneathLearnsWhetherACredentialWasSaved(t *testing.T) {
	g := screentest.Gateway(t)
	s, err := g.Store().Add(store.Server{Name: "notes", Command: []string{"notes-server"}})
	if err != nil {
		t.Fatal(err)
	}
	deps := screen.Deps{Ctx: t.Context(), Gateway: g, Go: func(work func()) { work() }}
	w := &wizard{deps: deps, errand: rekeying, name: s.Name, server: s}
	if w.leave(); w.Route().(screen.Done).Saved {
		t.Error("leaving counts as saving")
	}
	w.server.Env = map[string]string{"API_KEY": "${NOTES_KEY}"}
	for _, cmd := range w.replace()().(tea.BatchMsg) {
		w.Update(cmd())
	}
	if done, _ := w.Route().(screen.Done); !done.Saved {
		t.Errorf("done = %+v", done)
	}
}
