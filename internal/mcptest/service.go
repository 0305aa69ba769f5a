package mcptest

import (
	"cmp"
	"context"
	"encoding/json"
	"sync"
)

const (
	resourceURI  = "note://welcome"
	resourceText = "Welcome to your notes."
	promptName   = "summarise"
)

// exchange is one request being answered.
type exchange struct {
	message

	ctx    context.Context
	notify func(data []byte) // sends a message ahead of the reply
}

type handler func(exchange) (any, *Error)

// service is the MCP server itself, whatever carries its messages.
type service struct {
	name, version string

	mu       sync.Mutex
	tools    []json.RawMessage
	handlers map[string]handler
}

func newService(name, version string) *service {
	s := &service{name: name, version: version, tools: builtinTools()}
	s.handlers = map[string]handler{
		"tools/list": s.listTools,
		callMethod:   s.callTool,
		"resources/list": fixed(object{"resources": []object{
			{"uri": resourceURI, "name": "welcome", "mimeType": "text/plain"},
		}}),
		"resources/templates/list": fixed(object{"resourceTemplates": []object{}}),
		"resources/read":           readResource,
		"prompts/list": fixed(object{"prompts": []object{
			{"name": promptName, "description": "Summarise the notes on a topic.", "arguments": []object{{"name": "topic"}}},
		}}),
		"prompts/get": getPrompt,
	}
	capabilities := object{"tools": object{}, "resources": object{}, "prompts": object{}}
	info := object{"name": name, "version": "1.0.0"}
	if s.modern() {
		s.handlers[discoverMethod] = fixed(object{
			"supportedVersions": []string{version},
			"capabilities":      capabilities,
			"_meta":             object{"io.modelcontextprotocol/serverInfo": info},
		})
	} else {
		s.handlers["initialize"] = fixed(object{"protocolVersion": version, "capabilities": capabilities, "serverInfo": info})
		s.handlers["ping"] = fixed(object{})
	}
	return s
}

func fixed(result object) handler {
	return func(exchange) (any, *Error) { return result, nil }
}

func (s *service) modern() bool { return s.version >= modernVersion }

func (s *service) handle(method string, answer func(json.RawMessage) (any, *Error)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handlers[method] = func(x exchange) (any, *Error) { return answer(x.Params) }
}

func (s *service) handler(method string) handler {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.handlers[method]
}

// checkVersion holds a 2026-07-28 request to the metadata that replaced the
// handshake.
func (s *service) checkVersion(m message) *Error {
	p := m.params()
	requested := cmp.Or(p.Meta.Version, p.Version)
	switch {
	case !s.modern():
		return nil
	case requested != "" && requested != s.version:
		return &Error{
			Code: codeBadVersion, Message: "Unsupported protocol version",
			Data: object{"supported": []string{s.version}, "requested": requested},
		}
	case p.Meta.Version == "" || p.Meta.Capabilities == nil:
		return &Error{Code: codeInvalidParams, Message: "_meta needs the protocol version and the client's capabilities"}
	}
	return nil
}

// answer returns the reply to a request.
func (s *service) answer(ctx context.Context, m message, notify func([]byte)) []byte {
	if problem := s.checkVersion(m); problem != nil {
		return errorReply(m.ID, problem)
	}
	handle := s.handler(m.Method)
	if handle == nil {
		return errorReply(m.ID, methodNotFound())
	}
	result, problem := handle(exchange{message: m, ctx: ctx, notify: notify})
	if problem != nil {
		return errorReply(m.ID, problem)
	}
	if s.modern() {
		result = complete(m.Method, result)
	}
	return encode(object{"jsonrpc": "2.0", "id": m.ID, "result": result})
}

// complete adds the fields that 2026-07-28 requires, unless the result has
// them or is no object.
func complete(method string, result any) any {
	fields := map[string]json.RawMessage{"resultType": encode("complete")}
	if method != callMethod && method != "prompts/get" {
		fields["ttlMs"], fields["cacheScope"] = encode(0), encode("private")
	}
	if json.Unmarshal(encode(result), &fields) != nil {
		return result
	}
	return fields
}

func readResource(x exchange) (any, *Error) {
	if x.params().URI != resourceURI {
		return nil, &Error{Code: codeInvalidParams, Message: "Resource not found"}
	}
	return object{"contents": []object{{"uri": resourceURI, "mimeType": "text/plain", "text": resourceText}}}, nil
}

func getPrompt(x exchange) (any, *Error) {
	p := x.params()
	if p.Name != promptName {
		return nil, &Error{Code: codeInvalidParams, Message: "Unknown prompt: " + p.Name}
	}
	var args struct{ Topic string }
	_ = json.Unmarshal(p.Arguments, &args) // The argument is optional.
	content := object{"type": "text", "text": "Summarise my notes on " + cmp.Or(args.Topic, "everything") + "."}
	return object{"messages": []object{{"role": "user", "content": content}}}, nil
}
