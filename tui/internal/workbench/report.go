package workbench

import (
	"context"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/mcpknock/mcpknock/internal/palette"
	"github.com/mcpknock/mcpknock/probe"
	"github.com/mcpknock/mcpknock/tui/internal/pager"
	"github.com/mcpknock/mcpknock/tui/internal/screen"
)

// report is the tab for the probe.
type report struct {
	*bench
	width, height int

	job *job
	// heard is the running probe's steps, and what its command prints.
	heard *tail

	class probe.Class
	// findings and wire are nil until a probe has ended.
	findings, wire *pager.Model
	wired          bool
}

// ensure probes, unless that has been done.
func (r *report) ensure() tea.Cmd {
	if r.findings != nil || r.job.running() {
		return nil
	}
	return r.probe()
}

// forget drops a report that a new credential has overtaken.
func (r *report) forget() {
	r.job.drop()
	r.findings, r.wire, r.wired = nil, nil, false
}

func (r *report) probe() tea.Cmd {
	client, g, heard := r.client, r.deps.Gateway, &tail{}
	if client == nil {
		return nil
	}
	r.forget()
	r.heard = heard
	var cmd tea.Cmd
	r.job, cmd = r.start(func(ctx context.Context) func() tea.Cmd {
		found := g.ProbeWire(ctx, client.Server(), probe.Options{
			OnStep:   func(s probe.Step) { heard.add(s.Name + "  " + s.Detail) },
			OnStderr: heard.add,
		})
		findings, wire := pager.Report(found.Report), pager.Exchanges(found.Wire)
		return func() tea.Cmd {
			r.class, r.findings, r.wire = found.Class, pager.New(findings), pager.New(wire)
			r.SetFrame(r.theme, r.width, r.height)
			return nil
		}
	})
	return cmd
}

func (r *report) shown() *pager.Model {
	if r.wired {
		return r.wire
	}
	return r.findings
}

func (r *report) SetFrame(t screen.Theme, width, height int) {
	r.width, r.height = width, height
	if r.findings != nil {
		r.findings.SetFrame(t, inner(width), height)
		r.wire.SetFrame(t, inner(width), height)
	}
}

func (r *report) Typing() bool { return r.findings != nil && r.shown().Typing() }

func (r *report) Deep() bool { return r.wired }

func (r *report) actions() []action {
	toggle := func() { r.wired = !r.wired }
	switch {
	case r.findings == nil, r.Typing():
		return nil
	case r.wired:
		return []action{set("esc", "back", toggle), set("w", "", toggle)}
	}
	actions := []action{on("r", "probe again", r.probe), set("w", "wire", toggle)}
	if r.class == probe.ClassAuth {
		return append([]action{ask("enter", "change the credential", request{auth: true}), ask("c", "", request{auth: true})}, actions...)
	}
	return append(actions, ask("c", "credential", request{auth: true}))
}

func (r *report) Keys() []key.Binding {
	if r.findings == nil {
		return nil
	}
	return append(hints(r.actions()), r.shown().Keys()...)
}

func (r *report) Update(msg tea.Msg) (request, tea.Cmd) {
	if a, found := pressed(r.actions(), msg); found {
		return a.do()
	}
	if r.findings == nil {
		return request{}, nil
	}
	return request{}, r.shown().Update(msg)
}

func (r *report) View() string {
	var lines []string
	switch {
	case r.job.running():
		lines = slices.Concat([]string{"", r.waiting(r.width, "Knocking", r.job)}, r.quote(r.width, r.heard.read()))
	case r.findings != nil:
		lines = indent(rowsOf(r.shown().View(), r.height))
	}
	return strings.Join(lines, "\n")
}

func (r *report) badge() string {
	switch {
	case r.job.running():
		return r.spinner()
	case r.findings != nil:
		return r.theme.Class(string(r.class)).Render(palette.Of(string(r.class)).Glyph)
	default:
		return ""
	}
}
