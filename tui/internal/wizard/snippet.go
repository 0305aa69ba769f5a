package wizard

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/mcpknock/mcpknock/internal/clientconfig"
	"github.com/mcpknock/mcpknock/internal/clientconfig/syntax"
	"github.com/mcpknock/mcpknock/internal/fault"
	"github.com/mcpknock/mcpknock/tui/internal/screen"
)

// machine is where a snippet's paths and variables lead. In the demo that is nowhere.
func (w *wizard) machine() clientconfig.Env {
	if w.deps.Clients == nil {
		return clientconfig.Env{Getenv: func(string) string { return "" }}
	}
	return *w.deps.Clients
}

// pasteTarget sees a paste before the field does, which would lose its line
// ends and show its secrets.
func (w *wizard) pasteTarget(text string) tea.Cmd {
	// Terminals send a line end as a carriage return.
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	if found, ok := clientconfig.Read([]byte(text), "", w.machine()); ok {
		return w.present(found)
	}
	if blocks := syntax.Blocks([]byte(text)); len(blocks) == 1 {
		text = string(blocks[0].Text)
	}
	if text = oneLine(text); strings.Contains(text, "\n") {
		return w.targetPage(trouble(fault.Invalid("Those lines are not a URL, one command or a client's config.").
			WithHint("Paste only the part that describes the server.")))
	}
	w.page.form.update(tea.PasteMsg{Content: text})
	return nil
}

// submitSnippet takes what was typed, if it is a snippet or names a file of them.
func (w *wizard) submitSnippet(text string) (cmd tea.Cmd, taken bool) {
	if found, ok := clientconfig.Read([]byte(text), "", w.machine()); ok {
		w.target = veiled{}
		return w.present(found), true
	}
	path, ok := configPath(text, w.machine().Home)
	switch {
	case !ok:
		return nil, false
	case w.deps.Clients == nil:
		return w.targetPage(trouble(fault.Invalid("The demo reads none of your files.").WithHint("Paste what the file says instead."))), true
	default:
		return w.readFile(path), true
	}
}

// configPath tells the path of a config file from a command and from an
// address without a scheme. It may be quoted, as a file dropped on a terminal is.
func configPath(text, home string) (path string, ok bool) {
	path = strings.Trim(strings.TrimSpace(text), `"'`)
	if filepath.Separator == '/' {
		path = strings.ReplaceAll(path, `\ `, " ")
	}
	if !slices.Contains([]string{".json", ".jsonc", ".json5", ".toml", ".yaml", ".yml", ".md", ".txt"}, strings.ToLower(filepath.Ext(path))) {
		return "", false
	}
	local := filepath.IsAbs(path) || strings.ContainsAny(path[:1], ".~") || filepath.Base(path) == path && filepath.Ext(path) != ".md"
	missing := local && !strings.Contains(path, " ")
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok {
		path = filepath.Join(home, rest)
	}
	_, err := os.Stat(path)
	return path, err == nil || missing
}

func (w *wizard) readFile(path string) tea.Cmd {
	machine := w.machine()
	waiting := page{bare: true, actions: []screen.Action{screen.On("esc", "cancel", w.askTarget)}}
	return w.wait("Reading", waiting, func(context.Context, *job) func() tea.Cmd {
		data, err := syntax.ReadFile(path)
		if err != nil {
			return func() tea.Cmd { return w.targetPage(trouble(unreadable(path, err))) }
		}
		found, _ := clientconfig.Read(data, path, machine)
		return func() tea.Cmd { return w.present(found) }
	})
}

func unreadable(path string, err error) error {
	if refusal, ok := errors.AsType[*syntax.Error](err); ok {
		return fault.Invalid("%s", located(path, refusal.Line, refusal.Why))
	}
	return fault.Invalid("Cannot read %s: %s.", path, fault.Reason(err))
}
