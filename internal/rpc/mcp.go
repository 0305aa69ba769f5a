package rpc

import "slices"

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
)

// Methods that mcpknock itself sends or looks into.
const (
	Discover     = "server/discover"
	Initialize   = "initialize"
	Initialized  = "notifications/initialized"
	Cancelled    = "notifications/cancelled"
	Progress     = "notifications/progress"
	Ping         = "ping"
	CallTool     = "tools/call"
	ReadResource = "resources/read"
	GetPrompt    = "prompts/get"
)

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
