package cli

import (
	"bytes"
	"io"
	"testing"

	"github.com/spf13/cobra"
)

func (a *app) rootCommand() *cobra.Command { return a.rootOf(a.commands()) }

func TestACommandBuiltAloneIsTheSameCommand(t *testing.T) {
	for _, name := range commandNames(testApp(io.Discard).rootCommand()) {
		var direct, fromTree bytes.Buffer
		first := testApp(&direct).run(t.Context(), []string{name, "--help"})
		second := testApp(&fromTree).run(t.Context(), []string{"help", name})
		if first != 0 || second != 0 || direct.Len() == 0 || direct.String() != fromTree.String() {
			t.Errorf("%s --help exits %d with\n%s\nbut help %[1]s exits %[4]d with\n%[5]s", name, first, &direct, second, &fromTree)
		}
	}
}

func TestACallBuildsNoOtherCommand(t *testing.T) {
	groups := testApp(io.Discard).commandsFor([]string{"call", "notes", "echo"})
	if len(groups) != 1 || len(groups[0].commands) != 1 || groups[0].commands[0].Name() != "call" {
		t.Errorf("a call builds %v", groups)
	}
}
