package cli

import (
	"strings"
	"testing"

	"github.com/mcpknock/mcpknock/internal/gateway"
	"github.com/mcpknock/mcpknock/probe"
)

func TestServerTextStaysInItsCellAndItsFence(t *testing.T) {
	const text = "a\\|b\n````\n# title <img src=x> [link](x)\x1b[2J"
	got := bugReport("target", gateway.Probed{Report: probe.Report{
		Steps: []probe.Step{{Name: "tools", OK: true, Detail: text}}, Stderr: text,
	}}, nil)
	for _, want := range []string{
		"| ✓ tools | \\<1 ms | a\\\\&#124;b \\`\\`\\`\\` # title \\<img src=x\\> \\[link\\](x) |\n",
		"\n`````text\na\\|b\n````\n# title <img src=x> [link](x)\n`````\n",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func TestAHomeIsScrubbedInEverySpellingButNotInsideAWord(t *testing.T) {
	scrub := homeScrubber([]string{"/root", `C:\Users\a b`, "/"})
	for text, want := range map[string]string{
		"/root /root/x":            "~ ~/x",
		`"\/root\/x"`:              `"~\/x"`,
		"?dir=%2froot%2Fx":         "?dir=~%2Fx",
		`"c:\\Users\\a b\\x"`:      `"~\\x"`,
		"file:///C:/Users/a%20b/x": "file:///~/x",
		"notifications/roots/list": "notifications/roots/list",
	} {
		if got := scrub(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
