package cli

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpknock/mcpknock/internal/content"
	"github.com/mcpknock/mcpknock/internal/fault"
	"github.com/mcpknock/mcpknock/internal/gateway"
	"github.com/mcpknock/mcpknock/internal/redact"
)

func (a *app) callCommand() *cobra.Command {
	var (
		flags     serverFlags
		arguments string
		force     bool
	)
	cmd := &cobra.Command{
		Use:   "call SERVER TOOL [KEY=VALUE...]",
		Short: "Call a tool",
		Long: `Call a tool, and print the text of its result alone on stdout. Values take the
types of the tool's schema, and are checked before anything is sent. Repeat a
key for a list, and write a.b=1 for a nested object.

` + serverHelp,
		Example: `mcpknock call notes search_notes query=milk limit=5
mcpknock call notes edit_note --args - < edit.json
mcpknock call notes search_notes query=milk --force --json
mcpknock call echo message=hi -- npx -y @modelcontextprotocol/server-everything`,
		ValidArgsFunction: a.completeCall,
		RunE: func(cmd *cobra.Command, args []string) error {
			t, err := a.resolve(cmd, args, &flags, math.MaxInt, "the name of a tool")
			if err != nil {
				return err
			}
			call := gateway.Call{Name: t.args[0], Words: t.args[1:], Force: force}
			if cmd.Flags().Changed("args") {
				if call.Arguments, err = a.rawArguments(cmd, arguments, call.Words); err != nil {
					return err
				}
			}
			client, pr, done := a.connect(t, &flags, "Calling "+call.Name+" on "+t.label())
			call.Progress = func(p gateway.Progress) { pr.note(progressNote(p)) }
			outcome := client.Call(cmd.Context(), call)
			done()
			return a.printOutcome(outcome)
		},
	}
	textFlag(cmd, &arguments, "args", "JSON", "Send these arguments unchecked; - reads stdin")
	cmd.Flags().BoolVar(&force, "force", false, "Send it even if the breaker is open")
	a.jsonFlag(cmd)
	flags.register(cmd)
	flags.settings.registerBreaker(cmd)
	return cmd
}

func (a *app) rawArguments(cmd *cobra.Command, text string, words []string) (json.RawMessage, error) {
	if len(words) > 0 {
		return nil, misuse(cmd, fault.Invalid("Give the arguments as KEY=VALUE or with --args, not both."))
	}
	if text == fromStdin {
		var err error
		if text, err = a.in.rest(cmd.Context()); err != nil {
			return nil, err
		}
	}
	raw := json.RawMessage(strings.TrimSpace(strings.TrimPrefix(text, "\ufeff")))
	if !json.Valid(raw) || raw[0] != '{' {
		return nil, fault.Invalid("--args is not a valid JSON object.").
			WithHint(`Quote it for the shell, as in --args '{"query": "milk"}', or pipe it to --args -.`)
	}
	return raw, nil
}

func progressNote(p gateway.Progress) string {
	if p.Total > 0 {
		return fmt.Sprintf("%.0f%% %s", 100*p.Progress/p.Total, p.Message)
	}
	return fmt.Sprintf("%g %s", p.Progress, p.Message)
}

// printOutcome prints the result of a call on stdout, or its failure on stderr.
func (a *app) printOutcome(o gateway.Outcome) error {
	f := failure{Class: o.Class, Cause: o.Cause, Summary: o.Summary, Next: o.Next, Stderr: o.Stderr}
	switch {
	case o.Class == fault.Usage:
		return f // it may quote an argument, which conclude masks
	case a.json:
		a.out.json(o)
	case o.Class == fault.OK:
		a.out.text(content.Parse(o.Result).Text())
	default:
		a.err.verdict(string(f.Class), f.Summary)
		// A summary has room for only the start of what a tool said.
		if said := content.Parse(o.Result).Text(); !strings.Contains(f.Summary, strings.TrimSpace(said)) {
			a.err.quote(said)
		}
		a.err.quote(f.Stderr)
		a.err.advice(unsaid(f.Summary, f.Next))
		if len(o.Credentials) > 0 {
			a.err.line("")
			a.err.fields(credentialFacts(o.Credentials))
		}
	}
	return exit(o.Exit())
}

// text prints a server's text. Only a file gets it as it is: a pipe often ends
// at a terminal, so it gets the line ends but no other control character.
func (p *printer) text(text string) {
	if !p.isFile() {
		lines := strings.Split(text, "\r\n")
		for i, line := range lines {
			lines[i] = redact.Clean(line)
		}
		text = strings.Join(lines, "\r\n")
	}
	p.print(text)
	if text != "" && !strings.HasSuffix(text, "\n") {
		p.print("\n")
	}
}
