package tui_test

import (
	"net/http"
	"testing"

	"github.com/mcpknock/mcpknock/internal/mcptest"
	"github.com/mcpknock/mcpknock/store"
	"github.com/mcpknock/mcpknock/tui"
)

func TestACredentialChangesOnlyOnceItIsVerified(t *testing.T) {
	w := newWorld(t)
	w.keep(store.Server{Name: "notes", URL: locked(t).URL, Bearer: mcptest.OtherKey, Headers: map[string]string{"Accept-Language": "en"}})
	term := w.start(launch{Auth: "notes"})
	term.Shows("> Bearer token", "in use now")
	term.Press("enter")
	enter(term, "also-wrong")
	term.Shows("rejected", "10 characters")
	equal(t, "the token after a refusal", w.stored("notes").Bearer, mcptest.OtherKey)
	enter(term, mcptest.Key)
	term.Shows("accepted its new credential")
	s := w.stored("notes")
	equal(t, "the token", s.Bearer, mcptest.Key)
	equal(t, "the plain header", s.Headers["Accept-Language"], "en")
}

func TestChangingOneOfTwoHeadersKeepsTheOther(t *testing.T) {
	w := newWorld(t)
	first, second := mcptest.Require("A-Key", mcptest.Key, nil), mcptest.Require("B-Key", mcptest.OtherKey, nil)
	server := mcptest.New(t, mcptest.Config{Gate: func(w http.ResponseWriter, r *mcptest.Request) bool {
		return first(w, r) || second(w, r)
	}})
	w.keep(store.Server{Name: "notes", URL: server.URL, Headers: map[string]string{"A-Key": "expired-0123456789", "B-Key": mcptest.OtherKey}})
	term := w.start(launch{Auth: "notes"})
	term.Shows("> API key header A-Key")
	enter(term, mcptest.Key)
	term.Shows("accepted its new credential")
	s := w.stored("notes")
	equal(t, "A-Key", s.Headers["A-Key"], mcptest.Key)
	equal(t, "B-Key", s.Headers["B-Key"], mcptest.OtherKey)
}

func TestACredentialCanBeSavedWhileItsServerIsDown(t *testing.T) {
	w := newWorld(t)
	w.keep(store.Server{Name: "notes", URL: mcptest.RefusedURL(t), Bearer: mcptest.OtherKey})
	term := w.start(launch{Auth: "notes"})
	term.Shows(askMethod)
	enter(term, mcptest.Key)
	term.Shows("unreachable", "Save anyway")
	term.Press("up", "enter")
	term.Shows("unverified")
	equal(t, "the token", w.stored("notes").Bearer, mcptest.Key)
}

func TestProbingAStoredServerLeadsToItsCredential(t *testing.T) {
	w := newWorld(t)
	server := mcptest.New(t, mcptest.Config{})
	w.keep(store.Server{Name: "notes", URL: server.URL, Bearer: mcptest.OtherKey})
	term := w.start(launch{})
	term.Shows("notes")
	term.Press("p")
	term.Shows("4 tools", "> Back to the dashboard")
	server.SetGate(mcptest.Require("Authorization", "Bearer "+mcptest.Key, nil))
	term.Press("down", "enter")
	term.Shows("rejected", "32 characters", askMethod)
	enter(term, mcptest.Key)
	term.Shows("accepted its new credential")
	equal(t, "the token", w.stored("notes").Bearer, mcptest.Key)
}

func TestAnUnknownServerIsRefusedBeforeTheScreenOpens(t *testing.T) {
	term := newWorld(t).start(launch{Auth: "nobody"})
	equal(t, "the exit code", term.Wait(), 1)
	term.Shows("nobody")
}

func TestTheTourKeyRepairsAStoredServer(t *testing.T) {
	w := newWorld(t)
	w.keep(store.Server{Name: "mail", URL: locked(t).URL, Bearer: mcptest.OtherKey})
	term := w.startOpenly(launch{Auth: "mail", Tour: &tui.Tour{URL: mcptest.RefusedURL(t), Key: mcptest.Key}})
	term.Shows(askMethod)
	term.Press("enter")
	term.Shows(mcptest.Key)
	term.Press("ctrl+f", "enter")
	term.Shows("mail accepted its new credential")
}
