package mcptest

import (
	"encoding/json"
	"fmt"
)

const (
	oldestVersion      = "2024-11-05"
	versionHeaderSince = "2025-06-18"
	defaultVersion     = "2025-11-25"
	modernVersion      = "2026-07-28"

	callMethod     = "tools/call"
	discoverMethod = "server/discover"

	codeParse          = -32700
	codeMethodNotFound = -32601
	codeInvalidParams  = -32602
	codeHeaderMismatch = -32020
	codeBadVersion     = -32022
)

// Error is a JSON-RPC error.
type Error struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    any    `json:"data,omitempty"`
}

func methodNotFound() *Error { return &Error{Code: codeMethodNotFound, Message: "Method not found"} }

type object = map[string]any

type message struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Method  string          `json:"method"`
	Params  json.RawMessage `json:"params"`
}

// params holds the fields of any method that the server looks at.
type params struct {
	Name      string          `json:"name"`
	URI       string          `json:"uri"`
	Arguments json.RawMessage `json:"arguments"`
	Version   string          `json:"protocolVersion"`
	Meta      struct {
		Version       string          `json:"io.modelcontextprotocol/protocolVersion"`
		Capabilities  json.RawMessage `json:"io.modelcontextprotocol/clientCapabilities"`
		ProgressToken json.RawMessage `json:"progressToken"`
	} `json:"_meta"`
}

func parse(data []byte) (m message, ok bool) {
	err := json.Unmarshal(data, &m)
	return m, err == nil && m.JSONRPC == "2.0"
}

func (m message) isRequest() bool { return m.Method != "" && m.ID != nil }

func (m message) params() params {
	var p params
	_ = json.Unmarshal(m.Params, &p) // A field of the wrong type counts as absent.
	return p
}

func errorReply(id json.RawMessage, problem *Error) []byte {
	return encode(object{"jsonrpc": "2.0", "id": id, "error": problem})
}

func encode(v any) json.RawMessage {
	data, err := json.Marshal(v)
	if err != nil {
		panic(fmt.Sprintf("mcptest: the test supplied a value that is not JSON: %v", err))
	}
	return data
}
