package wizard

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/kballard/go-shellquote"

	"github.com/mcpknock/mcpknock/internal/fault"
	"github.com/mcpknock/mcpknock/internal/gateway"
	"github.com/mcpknock/mcpknock/internal/redact"
	"github.com/mcpknock/mcpknock/internal/schema"
)

// trial is a test call, the only proof of a credential where a server lets
// anyone shake hands. A call can change things, so the user picks the tool.
type trial struct {
	*wizard
	// report returns to the page that offered the call, with what came of it.
	report func([]note) tea.Cmd
}

func (w *wizard) testCall(report func([]note) tea.Cmd) tea.Cmd {
	t := trial{w, report}
	return t.connect("Listing its tools", func(ctx context.Context, c *gateway.Client) func() tea.Cmd {
		tools, f := c.Tools(ctx)
		return func() tea.Cmd {
			switch {
			case f != nil:
				return report(trouble(f))
			case len(tools) == 0:
				return report([]note{{toneCaution, "It has no tool to call."}})
			default:
				return t.askTool(tools)
			}
		}
	})
}

func (t trial) cancel() tea.Cmd { return t.report(nil) }

func (t trial) connect(label string, work func(context.Context, *gateway.Client) func() tea.Cmd) tea.Cmd {
	g, s := t.deps.Gateway, t.server
	waiting := page{phase: phaseSave, actions: []action{on("esc", "cancel", t.cancel)}}
	return t.wait(label, waiting, func(ctx context.Context, _ *job) func() tea.Cmd {
		c := g.Client(s, gateway.ClientOptions{Name: "wizard"})
		defer c.Close()
		return work(ctx, c)
	})
}

// askTool offers a menu's worth of tools, the harmless ones first.
func (t trial) askTool(tools []gateway.Tool) tea.Cmd {
	const most = 12
	var safe, rest []item
	for _, tool := range tools {
		it := item{label: redact.Line(tool.Name, 40), do: func() tea.Cmd { return t.askArguments(tool, new(string), nil) }}
		if tool.ReadOnly {
			it.why = "read-only"
			safe = append(safe, it)
		} else {
			it.example = "may change things"
			rest = append(rest, it)
		}
	}
	items := slices.Concat(safe, rest)
	m := &menu{title: "Which tool?", items: items[:min(len(items), most)]}
	return t.show(page{
		phase: phaseSave, form: &form{menu: m},
		actions: []action{on("enter", "choose", m.choose), on("esc", "back", t.cancel)},
	})
}

func (t trial) askArguments(tool gateway.Tool, typed *string, problem []note) tea.Cmd {
	var required []string
	for _, p := range schema.Params(tool.InputSchema) {
		if p.Required {
			required = append(required, p.Name+"=…")
		}
	}
	fd := &field{title: "Arguments for " + redact.Line(tool.Name, 40), hint: "KEY=VALUE words. It needs none.", value: typed}
	if len(required) > 0 {
		fd.hint = "It needs " + redact.Line(strings.Join(required, " "), 120)
	}
	return t.show(page{
		phase: phaseSave, notes: problem, form: &form{fields: []*field{fd}},
		actions: []action{on("enter", "call", func() tea.Cmd { return t.call(tool, typed) }), on("esc", "back", t.cancel)},
	})
}

func (t trial) call(tool gateway.Tool, typed *string) tea.Cmd {
	words, err := shellquote.Split(*typed)
	if err != nil {
		return t.askArguments(tool, typed, trouble(fault.Invalid("A quote there is never closed.")))
	}
	return t.connect("Calling", func(ctx context.Context, c *gateway.Client) func() tea.Cmd {
		out := c.Call(ctx, gateway.Call{Name: tool.Name, Words: words, Force: true})
		return func() tea.Cmd {
			failure := []note{{toneBad, out.Summary}}
			switch out.Class {
			case fault.OK:
				return t.report([]note{{toneGood, "The test call worked."}})
			case fault.Usage:
				return t.askArguments(tool, typed, failure)
			case fault.Auth:
				if !t.credential.typed() {
					return t.methodPage(failure)
				}
				return t.secretPage(failure)
			default:
				return t.report(failure)
			}
		}
	})
}
