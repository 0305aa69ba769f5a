package gateway

import (
	"context"
	"encoding/json"
	"time"

	"github.com/mcpknock/mcpknock/internal/rpc"
	"github.com/mcpknock/mcpknock/internal/upstream"
)

// needsTask reports whether a tool runs only as a task, which 2025-11-25 allows.
func needsTask(tool json.RawMessage) bool {
	return rpc.Members(tool).Object("execution").String("taskSupport") == "required"
}

// asTask calls a tool as a task and waits for its result, so that the caller
// sees an ordinary call.
func (c *Client) asTask(ctx context.Context, r *route, call *Call, params json.RawMessage) upstream.Reply {
	created := c.send(ctx, r, call, rpc.Members(params).With("task", json.RawMessage("{}")).Encode())
	if created.Fault != nil {
		return created
	}
	id := rpc.Members(created.Message.Result).Object("task").Value("taskId")
	if id == nil {
		return created
	}
	which, waiting := rpc.Object{"taskId": id}.Encode(), *call
	waiting.Method = rpc.TaskResult
	reply := c.send(ctx, r, &waiting, which)
	if reply.Message == nil {
		// A task goes on when its caller leaves, unless it is told to stop.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		c.send(ctx, r, &Call{Method: "tasks/cancel"}, which)
	}
	return reply
}
