package gateway

import (
	"context"
	"fmt"

	"github.com/mcpknock/mcpknock/internal/fault"
	"github.com/mcpknock/mcpknock/internal/rpc"
	"github.com/mcpknock/mcpknock/internal/schema"
	"github.com/mcpknock/mcpknock/internal/upstream"
)

// guessArguments types a call's words by the schema that was last seen. The
// breaker needs them before anything is sent, to tell them from earlier ones.
// Afterwards, Words is non-nil exactly if they are still to be checked.
func (c *Client) guessArguments(r *route, call *Call) {
	if call.Params != nil || call.Arguments != nil || call.Method == rpc.ReadResource {
		call.Words = nil
		return
	}
	if call.Words == nil {
		call.Words = []string{}
	}
	var err error
	if call.Arguments, err = schema.Arguments(rpc.Members(c.tool(r, call.Name)).Value("inputSchema"), call.Words); err != nil {
		call.Arguments, _ = schema.Arguments(nil, call.Words) // checkArguments says what is wrong
	}
}

// checkArguments types and checks a call's words by the schema that the server
// has now: its author may have changed it a moment ago.
func (c *Client) checkArguments(ctx context.Context, r *route, call *Call) *fault.Fault {
	// Words that are not KEY=VALUE need no server to be found wrong.
	untyped, err := schema.Arguments(nil, call.Words)
	if call.Method != rpc.CallTool {
		call.Arguments = untyped
		return fault.From(err)
	}
	if call.Arguments == nil {
		return fault.From(err)
	}
	l, f := c.acquire(ctx, r)
	if f != nil {
		return f
	}
	c.release(l, false)

	entries, f := c.list(ctx, r, upstream.Tools)
	tool := c.tool(r, call.Name)
	switch class := f.Class(); {
	case f == nil && tool == nil:
		return unknownTool(r, call.Name, toolsOf(entries))
	case class == fault.Unreachable, class == fault.Throttled, class == fault.Cancelled:
		return f
	case f != nil && tool == nil && len(call.Words) > 0 && class != fault.Rejected:
		// The call may work where the list does not, but its words would be mistyped.
		return f
	}
	call.Arguments, err = schema.Arguments(rpc.Members(tool).Value("inputSchema"), call.Words)
	if f = fault.From(err); f != nil {
		f.Detail = r.masker.String(f.Detail)
		f.Hint = append(f.Hint, "See its arguments: "+toolsCommand(r, call.Name))
	}
	return f
}

func toolsCommand(r *route, tool string) string {
	if r.about.Command && !r.about.Stored {
		return "mcpknock tools " + fault.Quote(r.shown(tool)) + " " + r.about.Argument()
	}
	return "mcpknock tools " + r.about.Argument() + " " + fault.Quote(r.shown(tool))
}

func unknownTool(r *route, name string, tools []Tool) *fault.Fault {
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = tool.Name
	}
	sentence := fmt.Sprintf("The server has no tool named %q.", r.shown(name))
	if nearest := fault.Nearest(name, names); nearest != "" {
		sentence = fmt.Sprintf("The server has no tool named %q; the nearest is %s.", r.shown(name), r.shown(nearest))
	}
	return &fault.Fault{Cause: fault.UnknownTool, Detail: sentence}
}
