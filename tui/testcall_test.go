package tui_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/mcpknock/mcpknock/internal/mcptest"
	"github.com/mcpknock/mcpknock/store"
)

func TestATestCallProvesAKeyThatTheHandshakeIgnores(t *testing.T) {
	w := newWorld(t)
	gate := mcptest.OnCall(mcptest.Require("Authorization", "Bearer "+mcptest.Key, mcptest.Reply(403, mcptest.Body)))
	server := mcptest.New(t, mcptest.Config{Gate: gate})
	term := w.start(launch{Add: &store.Server{URL: server.URL, Bearer: mcptest.OtherKey}})
	choose := func() {
		term.Shows("ctrl+t makes a test call", "ctrl+t test call")
		term.Press("ctrl+t")
		term.Shows("Which tool", "read-only")
		term.Press("enter")
		term.Shows("Enter calls search_notes.", "query")
	}
	choose()
	equal(t, "calls before one was asked for", server.Calls(), 0)
	term.Type("launch\r")
	term.Shows("rejected", "HTTP 403", "enter verify")
	enter(term, mcptest.Key)
	choose()
	term.Shows("launch")
	term.Press("enter")
	term.Shows("The test call worked.")
	equal(t, "the token", w.saves(term).Bearer, mcptest.Key)
	equal(t, "calls", server.Calls(), 2)
}

func TestADestructiveTestCallNeedsAYes(t *testing.T) {
	w := newWorld(t)
	server := mcptest.New(t, mcptest.Config{})
	server.SetTools(json.RawMessage(`{"name":"wipe","annotations":{"destructiveHint":true},
		"inputSchema":{"type":"object","properties":{"text":{"type":"string"}}}}`))
	term := w.start(launch{Add: &store.Server{URL: server.URL, Bearer: mcptest.Key}})
	term.Shows("ctrl+t test call")
	term.Press("ctrl+t")
	term.Shows("None is marked read-only", "destructive")
	term.Type("\rall\r")
	term.Shows("Call it?")
	term.Press("enter", "n")
	term.Shows("Enter calls wipe.")
	equal(t, "calls without a yes", server.Calls(), 0)
	term.Press("enter", "y")
	term.Shows("The test call worked.")
	for _, r := range server.Requests() {
		if r.Tool == "wipe" && !strings.Contains(string(r.Params), `"text":"all"`) {
			t.Errorf("sent %s", r.Params)
		}
	}
	equal(t, "calls", server.Calls(), 1)
}
