package workbench

import (
	tea "charm.land/bubbletea/v2"

	"github.com/mcpknock/mcpknock/tui/internal/screen"
	"github.com/mcpknock/mcpknock/tui/internal/workbench/calls"
)

// journal is the calls tab as a pane.
type journal struct{ *calls.Model }

func newJournal(d screen.Deps, server string) journal { return journal{calls.New(d, server)} }

func (j journal) Update(msg tea.Msg) (request, tea.Cmd) {
	asked, cmd := j.Model.Update(msg)
	return request{replay: asked.Replay, edit: asked.Edit, auth: asked.Auth}, cmd
}
