package rpc

import (
	"encoding/json"
	"slices"
)

// Modern is the protocol version that has no handshake and no sessions.
const Modern = "2026-07-28"

// Legacy lists the versions that begin with initialize, newest first.
var Legacy = []string{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}

// KnownVersion reports whether mcpknock speaks a protocol version.
func KnownVersion(version string) bool { return version == Modern || slices.Contains(Legacy, version) }

// Keys of _meta in the modern protocol.
const (
	MetaVersion      = "io.modelcontextprotocol/protocolVersion"
	MetaClientInfo   = "io.modelcontextprotocol/clientInfo"
	MetaCapabilities = "io.modelcontextprotocol/clientCapabilities"
	MetaServerInfo   = "io.modelcontextprotocol/serverInfo"
	MetaLogLevel     = "io.modelcontextprotocol/logLevel"
	MetaSubscription = "io.modelcontextprotocol/subscriptionId"
)

// Methods that mcpknock itself sends or looks into.
const (
	Discover     = "server/discover"
	Initialize   = "initialize"
	Initialized  = "notifications/initialized"
	Cancelled    = "notifications/cancelled"
	Progress     = "notifications/progress"
	Elicit       = "elicitation/create"
	TaskResult   = "tasks/result"
	Listen       = "subscriptions/listen"
	Ping         = "ping"
	CallTool     = "tools/call"
	ReadResource = "resources/read"
	GetPrompt    = "prompts/get"
)

// ForEra is a client's or a server's capabilities without those that the era
// has no word for. Tasks differ so much between the eras that they cannot cross.
func ForEra(capabilities json.RawMessage, modern bool) json.RawMessage {
	const tasksExtension = "io.modelcontextprotocol/tasks"
	all := Members(capabilities)
	extensions := all.Object("extensions")
	switch {
	case all == nil:
		return json.RawMessage("{}")
	case modern && all.Has("tasks"):
		return all.With("tasks", nil).Encode()
	case !modern && extensions.Has(tasksExtension):
		return all.With("extensions", extensions.With(tasksExtension, nil).Encode()).Encode()
	default:
		return capabilities
	}
}

// WithMeta is params, or a result, with one key of its _meta set. A nil value
// removes the key, and _meta too if nothing else is in it.
func WithMeta(params json.RawMessage, key string, value json.RawMessage) json.RawMessage {
	all := Members(params)
	meta := all.Object("_meta").With(key, value)
	if value == nil && len(meta) == 1 {
		return all.With("_meta", nil).Encode()
	}
	return all.With("_meta", meta.Encode()).Encode()
}

// NameMember is the member of a call's params that names what is called. It is
// "" for a method that is no call.
func NameMember(method string) string {
	switch method {
	case CallTool, GetPrompt:
		return "name"
	case ReadResource:
		return "uri"
	default:
		return ""
	}
}
