package mcptest

import (
	"encoding/json"
	"io"
	"net/http"
)

// A Gate sees every request first, on any path. If it returns true it has
// answered, and the MCP server never sees the request.
type Gate func(w http.ResponseWriter, r *Request) (handled bool)

// Reply answers everything with one response. Unless headerPairs (name, value,
// name, value...) set the content type, it follows from the body.
func Reply(status int, body string, headerPairs ...string) Gate {
	return func(w http.ResponseWriter, _ *Request) bool {
		for i := 0; i < len(headerPairs); i += 2 {
			w.Header().Add(headerPairs[i], headerPairs[i+1])
		}
		if w.Header().Get("Content-Type") == "" && json.Valid([]byte(body)) {
			w.Header().Set("Content-Type", "application/json")
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
		return true
	}
}

// Require lets through the requests whose header has exactly this value, and
// gives the others to refusal. A nil refusal is a bare 401 with [Body].
func Require(header, value string, refusal Gate) Gate {
	if refusal == nil {
		refusal = Reply(http.StatusUnauthorized, Body)
	}
	return func(w http.ResponseWriter, r *Request) bool {
		return r.Header.Get(header) != value && refusal(w, r)
	}
}

// OnCall applies a gate to tools/call only, so that the handshake still works.
func OnCall(g Gate) Gate { return On(callMethod, g) }

// On applies a gate to one JSON-RPC method only.
func On(method string, g Gate) Gate {
	return func(w http.ResponseWriter, r *Request) bool {
		return r.RPC == method && g(w, r)
	}
}

// Drop closes the connection without an answer.
var Drop Gate = func(w http.ResponseWriter, _ *Request) bool {
	if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
		conn.Close()
	}
	return true
}

// Hang says nothing until the client gives up or the server stops.
var Hang Gate = func(_ http.ResponseWriter, r *Request) bool {
	<-r.Context().Done()
	return true
}
