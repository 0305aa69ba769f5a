package tui_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/mcpknock/mcpknock/internal/mcptest"
	"github.com/mcpknock/mcpknock/internal/termtest"
	"github.com/mcpknock/mcpknock/store"
)

const (
	greetTool = `{"name":"greet","description":"Say hello.","inputSchema":{"type":"object","required":["who"],
		"properties":{"who":{"type":"string"}}}}`
	pingTool = `{"name":"ring","description":"Ring once.","inputSchema":{"type":"object"}}`
	wipeTool = `{"name":"wipe","annotations":{"destructiveHint":true},"inputSchema":{"type":"object"}}`
)

func serving(t *testing.T, c mcptest.Config, tools ...string) *mcptest.Server {
	t.Helper()
	server := mcptest.New(t, c)
	var list []json.RawMessage
	for _, tool := range tools {
		list = append(list, json.RawMessage(tool))
	}
	server.SetTools(list...)
	return server
}

// bench stores the server as notes, and opens its workbench.
func (w *world) bench(s store.Server, shown ...string) *termtest.Terminal {
	w.t.Helper()
	s.Name = "notes"
	w.keep(s)
	term := w.start(launch{})
	term.Shows("notes", "enter open")
	term.Press("enter")
	term.Shows(append(shown, "Resources", "Probe")...)
	return term
}

// lastArguments are those of the latest tools/call that the server received.
func lastArguments(t *testing.T, server *mcptest.Server) string {
	t.Helper()
	var params struct{ Arguments json.RawMessage }
	for _, r := range server.Requests() {
		if r.RPC == "tools/call" {
			must(t, json.Unmarshal(r.Params, &params))
		}
	}
	return string(params.Arguments)
}

func TestAFormBecomesACallThatCanBeRepeatedEditedAndCopied(t *testing.T) {
	server := serving(t, mcptest.Config{}, greetTool)
	term := newWorld(t).bench(store.Server{URL: server.URL, Bearer: mcptest.Key}, "Tools 1", "Say hello.")
	term.Press("enter")
	term.Type("q? Ada")
	term.Press("enter")
	term.Shows("r repeat", "q? Ada")
	equal(t, "the arguments", lastArguments(t, server), `{"who":"q? Ada"}`)

	term.Press("w")
	term.Shows("tools/call", "w result")
	term.Press("m")
	term.Shows("mcpknock call notes greet", "Copied")
	term.Press("u")
	term.Shows("curl", "$NOTES_TOKEN")

	term.Press("e")
	term.Type("m")
	term.Press("enter")
	term.Shows("r repeat", "q? Adam")
	equal(t, "the calls", server.Calls(), 2)

	term.Press("esc", "enter")
	term.Shows("arguments", "q? Adam")
}

func TestAToolWithNoArgumentsWaitsForItsOwnEnter(t *testing.T) {
	server := serving(t, mcptest.Config{}, pingTool)
	term := newWorld(t).bench(store.Server{URL: server.URL}, "Tools 1")
	term.Press("enter")
	term.Shows("It takes no arguments.")
	equal(t, "the calls", server.Calls(), 0)
	term.Press("enter")
	term.Shows("r repeat")
	equal(t, "the calls", server.Calls(), 1)
}

func TestADestructiveToolIsConfirmedEveryTime(t *testing.T) {
	server := serving(t, mcptest.Config{Gate: mcptest.OnCall(mcptest.Reply(500, mcptest.Body))}, wipeTool)
	term := newWorld(t).bench(store.Server{URL: server.URL}, "Tools 1", "destructive")
	term.Press("enter", "enter", "enter", "enter")
	term.Shows("Call wipe?")
	term.Press("n")
	term.Shows("It takes no arguments.")
	equal(t, "the calls after a no", server.Calls(), 0)

	term.Press("enter", "y")
	term.Shows("HTTP 500")
	term.Press("r")
	term.Shows("Call wipe?")
	term.Press("esc", "4")
	term.Shows("Calls", "wipe", "enter open")
	term.Press("enter")
	term.Shows("r replay")
	term.Press("r")
	term.Shows("Call wipe?")
	equal(t, "the calls before the last yes", server.Calls(), 1)
	server.SetGate(nil)
	term.Press("y")
	term.Shows("r repeat")
	equal(t, "the calls", server.Calls(), 2)
}

func TestAFailedCallIsReplayedFromTheJournalPastAnOpenBreaker(t *testing.T) {
	server := serving(t, mcptest.Config{Gate: mcptest.OnCall(mcptest.Reply(500, mcptest.Body))}, greetTool)
	w := newWorld(t)
	term := w.bench(store.Server{URL: server.URL, Threshold: 1}, "Tools 1")
	term.Press("enter")
	enter(term, "Ada")
	term.Shows("HTTP 500")
	server.SetGate(nil)
	term.Press("4")
	term.Shows("Calls", "greet", "enter open")
	term.Press("enter")
	term.Shows("r replay")
	term.Press("r")
	term.Shows("r repeat", "Ada")
	term.Hides("HTTP 500")
	equal(t, "the calls", server.Calls(), 2)
	equal(t, "the arguments", lastArguments(t, server), `{"who":"Ada"}`)
}

func TestA403LeadsToTheCredentialAndBackToTheCall(t *testing.T) {
	refusal := mcptest.Reply(http.StatusForbidden, mcptest.Body)
	server := serving(t, mcptest.Config{Gate: mcptest.OnCall(mcptest.Require("Authorization", "Bearer "+mcptest.Key, refusal))}, greetTool)
	term := newWorld(t).bench(store.Server{URL: server.URL, Bearer: mcptest.OtherKey}, "Tools 1")
	term.Press("enter")
	enter(term, "Ada")
	term.Shows("HTTP 403", "enter credential")

	term.Press("enter")
	term.Shows(askMethod)
	term.Press("esc")
	term.Shows("HTTP 403", "enter credential")

	term.Press("enter")
	term.Shows(askMethod)
	enter(term, mcptest.Key)
	term.Shows("Call greet again?", "Ada")
	equal(t, "the calls before it is asked for", server.Calls(), 1)
	term.Press("enter")
	term.Shows("r repeat", "Ada")
	term.Hides("HTTP 403")
	equal(t, "the calls", server.Calls(), 2)
}

func TestALockedListLeadsToTheCredentialAndLoads(t *testing.T) {
	term := newWorld(t).bench(store.Server{URL: locked(t).URL, Bearer: mcptest.OtherKey}, "HTTP 401", "enter change the credential")
	term.Press("enter")
	term.Shows(askMethod)
	enter(term, mcptest.Key)
	term.Shows("Tools 4", "search_notes")
}

func TestAListThatFailedCanBeTriedAgain(t *testing.T) {
	server := mcptest.New(t, mcptest.Config{})
	term := newWorld(t).bench(store.Server{URL: server.URL}, "Tools 4")
	server.SetGate(mcptest.Reply(500, mcptest.Body))
	term.Press("r")
	term.Shows("HTTP 500", "as they were last seen", "search_notes")
	server.SetGate(nil)
	term.Press("r")
	term.Shows("Tools 4")
	term.Press("5")
	term.Shows("r probe again")
	term.Press("shift+tab", "esc")
	term.Shows("a add")
}

func TestARunningCallShowsProgressAndCanBeCancelled(t *testing.T) {
	server := serving(t, mcptest.Config{Streaming: true}, `{"name":"sleep","inputSchema":{"type":"object","required":["seconds","progress"],
		"properties":{"seconds":{"type":"number","default":600},"progress":{"type":"boolean","default":true}}}}`)
	term := newWorld(t).bench(store.Server{URL: server.URL}, "Tools 1")
	term.Press("enter", "enter")
	term.Shows("Calling…", "so far", "esc cancel")
	term.Press("esc")
	term.Shows("r repeat")
	equal(t, "the calls", server.Calls(), 1)
}

// asking is a server whose tool asks one question, and returns the answer.
func asking(t *testing.T, question string) *mcptest.Server {
	t.Helper()
	server := serving(t, mcptest.Config{Version: "2026-07-28"}, pingTool)
	server.Handle("tools/call", func(raw json.RawMessage) (any, *mcptest.Error) {
		var params struct {
			InputResponses map[string]struct {
				Action  string
				Content struct{ Colour string }
			}
		}
		if json.Unmarshal(raw, &params) != nil || params.InputResponses == nil {
			return json.RawMessage(`{"resultType":"input_required","inputRequests":{"q":{"method":"elicitation/create","params":` + question + `}}}`), nil
		}
		answer := params.InputResponses["q"]
		return json.RawMessage(`{"resultType":"complete","content":[{"type":"text","text":"got ` + answer.Action + ` ` + answer.Content.Colour + `"}]}`), nil
	})
	return server
}

func TestAnElicitationBecomesAForm(t *testing.T) {
	server := asking(t, `{"message":"Which colour?","requestedSchema":{"type":"object","required":["colour"],"properties":{"colour":{"type":"string"}}}}`)
	term := newWorld(t).bench(store.Server{URL: server.URL}, "Tools 1")
	term.Press("enter", "enter")
	term.Shows("notes asks:", "Which colour?")
	enter(term, "teal")
	term.Shows("got accept teal")
	for key, want := range map[string]string{"ctrl+n": "got decline", "esc": "got cancel"} {
		term.Press("r")
		term.Shows("Which colour?")
		term.Press(key)
		term.Shows(want)
	}
}

func TestAnElicitedURLIsShownWholeAndOpenedOnlyOnRequest(t *testing.T) {
	page := mcptest.RefusedURL(t) + "?state=" + strings.Repeat("x", 150) + "END"
	server := asking(t, `{"mode":"url","message":"Link your account.","url":"`+page+`"}`)
	term := newWorld(t).bench(store.Server{URL: server.URL}, "Tools 1")
	term.Press("enter", "enter", "enter")
	term.Shows("asks you to open a page on 127.0.0.1", "Link your account.", "o open it")
	equal(t, "the whole URL is shown", strings.Contains(strings.Join(strings.Fields(term.Screen()), ""), page), true)
	term.Hides("No browser")
	term.Press("o")
	term.Shows("No browser could open it.")
	term.Press("y")
	term.Shows("got accept")
}

func TestResourcesTemplatesAndPromptsAreRunLikeTools(t *testing.T) {
	server := mcptest.New(t, mcptest.Config{})
	for method, result := range map[string]string{
		"initialize":               `{"protocolVersion":"2025-11-25","serverInfo":{"name":"notes","version":"1"},"capabilities":{"tools":{},"resources":{},"prompts":{}}}`,
		"resources/list":           `{"resources":[{"uri":"note://index","name":"index"}]}`,
		"resources/templates/list": `{"resourceTemplates":[{"uriTemplate":"note://by-id/{id}","name":"note"}]}`,
		"prompts/list":             `{"prompts":[{"name":"review","arguments":[{"name":"topic","required":true}]}]}`,
	} {
		server.Handle(method, func(json.RawMessage) (any, *mcptest.Error) { return json.RawMessage(result), nil })
	}
	server.Handle("resources/read", func(raw json.RawMessage) (any, *mcptest.Error) {
		var params struct{ URI string }
		_ = json.Unmarshal(raw, &params)
		return json.RawMessage(`{"contents":[{"uri":"` + params.URI + `","text":"inside ` + params.URI + `"}]}`), nil
	})
	server.Handle("prompts/get", func(raw json.RawMessage) (any, *mcptest.Error) {
		var params struct{ Arguments struct{ Topic string } }
		_ = json.Unmarshal(raw, &params)
		return json.RawMessage(`{"messages":[{"role":"user","content":{"type":"text","text":"Review ` + params.Arguments.Topic + `"}}]}`), nil
	})
	term := newWorld(t).bench(store.Server{URL: server.URL}, "Resources 2", "Prompts 1")
	term.Press("tab", "enter")
	term.Shows("inside note://index")
	term.Press("esc", "down", "enter")
	enter(term, "7")
	term.Shows("inside note://by-id/7")
	term.Press("3", "enter")
	enter(term, "locks")
	term.Shows("Review locks")
}

func TestHostileTextStaysText(t *testing.T) {
	const hostile = `\u001b]0;PWNED\u0007\u001b[5;99H\u001b[2J\r\n\t\u202e漢字漢字`
	long := strings.Repeat("広", 3000)
	server := serving(t, mcptest.Config{}, `{"name":"odd`+hostile+long+`","description":"about`+hostile+"\xff"+long+`",
		"annotations":{"destructiveHint":true},"inputSchema":{"type":"object","properties":{"p`+hostile+`":{"$ref":"#"}}}}`)
	server.Handle("tools/call", func(json.RawMessage) (any, *mcptest.Error) {
		return nil, &mcptest.Error{Code: -32602, Message: "no\x1b]0;PWNED\a\x1b[5;99H" + long}
	})
	term := newWorld(t).bench(store.Server{URL: server.URL}, "Tools 1", "odd", "? help")
	for _, step := range []struct{ key, shown string }{
		{"i", "esc back"}, {"enter", "arguments"}, {"enter", "y call it"}, {"y", "r repeat"}, {"w", "w result"}, {"m", "Copied"},
	} {
		term.Press(step.key)
		term.Shows("mcpknock › notes", step.shown)
	}
	for _, sequence := range []string{"\x1b]0;PWNED", "\x1b[5;99H", "\u202e", "\xff"} {
		equal(t, "the terminal got "+strings.ToValidUTF8(sequence[1:], "?"), strings.Contains(term.Output(), sequence), false)
	}
}
