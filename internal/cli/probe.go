package cli

import (
	"cmp"
	"context"
	"fmt"
	"image/color"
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
			if class := fault.Class(report.Class); class == fault.Usage || class == fault.Local {
				return failure{Class: class, Cause: fault.Cause(report.Cause), Summary: report.Summary, Next: report.Next}
			}
			if a.json {
				a.out.json(jsonOf(report))
			} else {
				a.out.line(a.out.bold(cell(t.label())))
				a.out.steps(report, origin(t.server))
				a.out.line("")
				a.out.findings(report)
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

// reportJSON is a report whose lists are always there, for scripts that loop over them.
type reportJSON struct {
	probe.Report
	Next     []string        `json:"next"`
	Warnings []probe.Warning `json:"warnings"`
	Steps    []probe.Step    `json:"steps"`
}

func jsonOf(r probe.Report) reportJSON {
	return reportJSON{r, orEmpty(r.Next), orEmpty(r.Warnings), orEmpty(r.Steps)}
}

func exitFor(r probe.Report) error { return exit(fault.Class(r.Class).Exit()) }

// stepGlyph keeps the cross for a step that had to work. The others only look
// for something that a server need not have.
func stepGlyph(s probe.Step) string {
	switch {
	case s.OK:
		return tick
	case s.Name == "challenge" || s.Name == "metadata" || s.Name == "suggestion":
		return "·"
	default:
		return cross
	}
}

// steps prints what a probe did. A URL on the server's origin shows as its
// path, which is the part that differs and would otherwise be cut off.
func (p *printer) steps(r probe.Report, origin string) {
	failed := colours().Class(string(r.Class))
	if r.OK() {
		failed = colours().Warn
	}
	tints := map[string]color.Color{tick: colours().Good, cross: failed}
	rows := make([][]string, len(r.Steps))
	for i, s := range r.Steps {
		glyph, detail := stepGlyph(s), strings.ReplaceAll(s.Detail, origin+"/", "/")
		rows[i] = []string{p.tinted(tints[glyph], glyph) + " " + cell(s.Name), p.faint(fmt.Sprintf("%5.0f ms", s.MS)), cell(detail)}
	}
	p.table(gap, nil, rows)
}

// findings prints a probe's verdict, the facts behind it, and what to do.
func (p *printer) findings(r probe.Report) {
	p.failure(failure{Class: fault.Class(r.Class), Summary: r.Summary, Next: r.Next, Stderr: r.Stderr})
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
	return count(c.Tools, "tool") + ", " + count(c.Resources, "resource") + " and " + count(c.Prompts, "prompt")
}
