package gateway

import (
	"encoding/json"

	"github.com/mcpknock/mcpknock/internal/redact"
	"github.com/mcpknock/mcpknock/internal/rpc"
	"github.com/mcpknock/mcpknock/internal/upstream"
	"github.com/mcpknock/mcpknock/store"
)

// Frame journals one frame of a trace, masked. direction is such as "from agent".
// While the server's secrets cannot be read, only the fact of the frame is kept.
func (c *Client) Frame(direction string, frame []byte) {
	r, f := c.resolve()
	if r.server.ID == "" {
		return
	}
	entry := store.Entry{Time: c.g.now(), Server: r.server.Name, ServerID: r.server.ID, Client: c.name(), Direction: direction}
	switch {
	case f != nil:
		entry.Truncated = true
	case json.Valid(frame):
		entry.Frame = r.masker.JSON(frame)
	default:
		entry.Frame = rpc.String(r.masker.String(redact.Clean(string(frame))))
	}
	// The session matters more than its trace.
	_ = c.g.store.Append(entry)
}

// Exchange is one request and its reply, masked. A journal entry's Wire is a
// JSON array of them.
type Exchange = upstream.Exchange
