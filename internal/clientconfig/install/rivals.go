package install

import (
	"fmt"
	"path/filepath"

	"github.com/mcpknock/mcpknock/internal/clientconfig/syntax"
	"github.com/mcpknock/mcpknock/internal/redact"
)

// rivals warns of direct entries of the same name in a narrower scope, which
// the client would use instead of the proxy.
func (p *Plan) rivals(r Request) (notes []string) {
	name := r.Server.Name
	warn := func(file string, entry *syntax.Node, remedy string) {
		if entry != nil && !isProxy(entry, r.Client.Stdio, name, "") {
			notes = append(notes, fmt.Sprintf("In this project, %s uses another entry called %s instead (%s, line %d). %s",
				r.Client.Title, name, redact.Line(file, 0), entry.Line, remedy))
		}
	}
	r.Project = !r.Project
	user := p
	switch other, err := begin(r); {
	case err != nil || other.File == p.File:
	case !r.Project:
		user = other
	case !other.ours:
		warn(other.File, other.before.root.Get(other.path...), "Install with --project to replace it.")
	}
	// Claude Code keeps a project's private entries in the user's file, under the
	// folder or the root of its repository.
	for dir := r.Env.Dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		warn(user.File, user.before.root.Get("projects", filepath.ToSlash(dir)).Get(user.path...), "Remove it there to use the proxy.")
	}
	return notes
}
