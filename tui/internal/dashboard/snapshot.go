package dashboard

import (
	"time"

	"github.com/mcpknock/mcpknock/breakerview"
	"github.com/mcpknock/mcpknock/internal/monitor"
)

func snapshot(n news, now time.Time) breakerview.Snapshot {
	servers := make([]breakerview.Server, len(n.Servers))
	for i, s := range n.Servers {
		servers[i] = row(s, n.at)
	}
	return breakerview.Snapshot{Now: now, Servers: servers}
}

func row(s monitor.Server, at time.Time) breakerview.Server {
	r := breakerview.Server{
		Name: s.Name, Target: s.Target,
		Class: s.Class, Summary: s.Summary, Next: s.Next,
		Breaker: s.Breaker, PausedTools: s.PausedTools,
		Checked: s.Checked,
		Calls:   make([]breakerview.Call, len(s.Calls)),
	}
	if s.RetryIn > 0 {
		r.RetryAt = at.Add(s.RetryIn)
	}
	for i, call := range s.Calls {
		r.Calls[i] = breakerview.Call(call)
	}
	if len(s.Calls) == 0 {
		r.Hints = []string{
			"Calls from any terminal appear here as they end.",
			"Make the first one: mcpknock call " + s.Name + " TOOL",
			"See its tools: mcpknock tools " + s.Name,
		}
	}
	return r
}
