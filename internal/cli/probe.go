package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpknock/mcpknock/internal/fault"
	"github.com/mcpknock/mcpknock/internal/gateway"
	"github.com/mcpknock/mcpknock/probe"
)

func (a *app) probeCommand() *cobra.Command {
	var (
		flags  serverFlags
		strict bool
	)
	cmd := &cobra.Command{
		Use:   "probe SERVER",
		Short: "Find out whether a server works, and if not, why",
		Long: `Find out, step by step, whether a server works, and if not, why. A probe calls
no tool and saves nothing.

` + serverHelp,
		Example: `mcpknock probe https://example.com/mcp
mcpknock probe localhost:3000/mcp -H 'x-api-key: -'
mcpknock probe notes --strict --json
mcpknock probe -- npx -y @modelcontextprotocol/server-everything`,
		ValidArgsFunction: a.completeServer,
		RunE: func(cmd *cobra.Command, args []string) error {
			t, err := a.resolve(cmd, args, &flags, 0)
			if err != nil {
				return err
			}
			t.server.Timeout = cmp.Or(flags.timeout(), t.server.Timeout)
			report := a.probe(cmd.Context(), t).Report
			if a.json {
				a.out.json(report)
			} else {
				a.out.line(a.out.bold(cell(t.label())))
				a.out.report(report)
			}
			if strict && report.OK() && len(report.Warnings) > 0 {
				return exit(exitWarning)
			}
			return exitFor(report)
		},
	}
	cmd.Flags().BoolVar(&strict, "strict", false, "Exit 1 if there is a warning")
	a.jsonFlag(cmd)
	flags.register(cmd)
	return cmd
}

func (a *app) probe(ctx context.Context, t target) gateway.Probed {
	pr := a.startProgress("Probing " + t.label())
	defer pr.stop()
	return t.gateway.Probe(ctx, t.server, probe.Options{
		OnStep:   func(s probe.Step) { pr.note(stepGlyph(s) + " " + s.Name) },
		OnStderr: pr.stderr,
	})
}

func exitFor(r probe.Report) error { return exit(fault.Class(r.Class).Exit()) }

func stepGlyph(s probe.Step) string {
	if s.OK {
		return tick
	}
	return cross
}

// report prints the steps of a probe, then what they add up to.
func (p *printer) report(r probe.Report) {
	rows := make([][]string, len(r.Steps))
	for i, s := range r.Steps {
		tint := colours().Good
		if !s.OK {
			tint = colours().Class(string(r.Class))
		}
		rows[i] = []string{p.tinted(tint, stepGlyph(s)) + " " + cell(s.Name), p.faint(fmt.Sprintf("%5.0f ms", s.MS)), cell(s.Detail)}
	}
	p.table(gap, nil, rows)
	p.line("")
	p.findings(r)
}

// findings prints a probe's verdict, the facts behind it, and what to do.
func (p *printer) findings(r probe.Report) {
	p.verdict(string(r.Class), r.Summary)
	p.quote(r.Stderr)
	p.advice(r.Next)
	if facts := reportFacts(r); len(facts) > 0 {
		p.line("")
		p.fields(facts)
	}
	if len(r.Warnings) > 0 {
		p.line("")
		p.warnings(r)
	}
}

func (p *printer) warnings(r probe.Report) {
	for _, w := range r.Warnings {
		p.warning(w.Message)
	}
}

func reportFacts(r probe.Report) []field {
	var facts []field
	if r.Server != nil {
		facts = append(facts, field{"Server", cell(strings.TrimSpace(r.Server.Name + " " + r.Server.Version))})
	}
	if r.OK() {
		facts = append(facts, field{"Endpoint", r.Endpoint}, field{"Protocol", r.Protocol + " over " + r.Transport})
	}
	if r.Counts != nil {
		facts = append(facts, field{"Offers", offers(*r.Counts)})
	}
	facts = append(facts, credentialFacts(r.Credentials)...)
	for _, m := range r.AuthMethods {
		method := strings.TrimSpace(m.Kind + " " + m.Name)
		if m.Why != "" {
			method += " (" + m.Why + ")"
		}
		facts = append(facts, field{"May take", cell(method)})
	}
	return facts
}

func credentialFacts(credentials []probe.Credential) []field {
	facts := make([]field, len(credentials))
	for i, c := range credentials {
		facts[i] = field{"Credential", c.String()}
	}
	return facts
}

func offers(c probe.Counts) string {
	return count(c.Tools, "tool") + ", " + count(c.Resources, "resource") + ", " + count(c.Prompts, "prompt")
}
