package mcptest

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"
)

const progressEvery = 50 * time.Millisecond

func builtinTools() []json.RawMessage {
	return []json.RawMessage{
		[]byte(`{"name":"echo","description":"Return the arguments.","inputSchema":{"type":"object","properties":{
			"text":{"type":"string"},"count":{"type":"integer"},"loud":{"type":"boolean"},
			"tags":{"type":"array","items":{"type":"string"}}}}}`),
		[]byte(`{"name":"search_notes","description":"Find notes.","annotations":{"readOnlyHint":true},
			"inputSchema":{"type":"object","properties":{"query":{"type":"string"}}}}`),
		[]byte(`{"name":"edit_note","description":"Replace text in a note.","inputSchema":{"type":"object","properties":{
			"old_text":{"type":"string"},"new_text":{"type":"string"}},"required":["old_text"]}}`),
		[]byte(`{"name":"sleep","description":"Wait, then answer.",
			"inputSchema":{"type":"object","properties":{"seconds":{"type":"number"},"progress":{"type":"boolean"}}}}`),
	}
}

// arguments are those of any built-in tool.
type arguments struct {
	Text     string  `json:"text"`
	OldText  *string `json:"old_text"`
	Seconds  float64 `json:"seconds"`
	Progress bool    `json:"progress"`
}

func (m message) arguments() arguments {
	var args arguments
	_ = json.Unmarshal(m.params().Arguments, &args) // A field of the wrong type counts as absent.
	return args
}

func (s *service) setTools(tools []json.RawMessage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tools = append([]json.RawMessage{}, tools...)
}

func (s *service) listTools(exchange) (any, *Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return object{"tools": s.tools}, nil
}

func (s *service) hasTool(name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.tools, func(raw json.RawMessage) bool {
		var tool struct{ Name string }
		return json.Unmarshal(raw, &tool) == nil && tool.Name == name
	})
}

func (s *service) callTool(x exchange) (any, *Error) {
	p := x.params()
	if !s.hasTool(p.Name) {
		return nil, &Error{Code: codeInvalidParams, Message: "Unknown tool: " + p.Name}
	}
	switch p.Name {
	case "search_notes":
		return text("found 2 notes"), nil
	case "edit_note":
		return editNote(x.arguments())
	case "sleep":
		sleep(x)
		return text("slept"), nil
	}
	return text(cmp.Or(string(p.Arguments), "{}")), nil
}

func text(s string) object {
	return object{"content": []object{{"type": "text", "text": s}}}
}

func editNote(args arguments) (any, *Error) {
	switch {
	case args.OldText == nil:
		return nil, &Error{Code: codeInvalidParams, Message: "old_text is required"}
	case *args.OldText != "right":
		result := text("old_text not found")
		result["isError"] = true
		return result, nil
	}
	return text("edited"), nil
}

// sleep is silent unless asked for progress, since progress renews the
// timeouts that most of its callers want to run into.
func sleep(x exchange) {
	args, token := x.arguments(), x.params().Meta.ProgressToken
	done := time.After(time.Duration(args.Seconds * float64(time.Second)))
	var tick <-chan time.Time
	if args.Progress && token != nil {
		tick = time.Tick(progressEvery)
	}
	for step := 1; ; step++ {
		select {
		case <-tick:
			x.notify(encode(object{
				"jsonrpc": "2.0", "method": "notifications/progress",
				"params": object{"progressToken": token, "progress": step, "message": "sleeping"},
			}))
		case <-done:
			return
		case <-x.ctx.Done():
			return
		}
	}
}
