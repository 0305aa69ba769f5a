package cmdline

import (
	"slices"
	"testing"
)

func TestWindowsPathsKeepTheirBackslashes(t *testing.T) {
	for line, want := range map[string][]string{
		`C:\bin\server.exe  \\host\share\`:  {`C:\bin\server.exe`, `\\host\share\`},
		`"C:\Program Files\" 'D:\My Notes'`: {`C:\Program Files\`, `D:\My Notes`},
		`x --root="a b" "" '{"k":1}'`:       {"x", "--root=a b", "", `{"k":1}`},
	} {
		if got, ok := splitWindows(line); !ok || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestAnOpenQuoteIsRefused(t *testing.T) {
	_, here := Split(`x "y`)
	_, windows := splitWindows(`x "y`)
	if here || windows {
		t.Errorf("accepted here: %t, on Windows: %t", here, windows)
	}
}

func TestAJoinedCommandSplitsIntoTheSameWords(t *testing.T) {
	words := []string{`C:\Program Files\x.exe`, `dir\`, "", "it's", `say "it's"`, "a\tb", `\d+`, "${KEY}"}
	if got, _ := Split(Join(words...)); !slices.Equal(got, words) {
		t.Errorf("here: got %q", got)
	}
	if got, _ := splitWindows(joinWindows(words)); !slices.Equal(got, words) {
		t.Errorf("on Windows: got %q", got)
	}
}
