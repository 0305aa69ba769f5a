package snippet

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpknock/mcpknock/internal/clientconfig/syntax"
)

func show(entries []Entry) string {
	var all []string
	for _, e := range entries {
		s := e.Server
		line := fmt.Sprintln(e.Name, s.URL, strings.Join(s.Command, "|"), s.Headers, s.Env, s.Bearer, s.Basic, string(e.Config))
		all = append(all, strings.Join(strings.Fields(strings.ReplaceAll(line, "map[]", "")), " "))
	}
	return strings.Join(all, "; ")
}

var shapes = map[string]string{
	"$ claude mcp add -t http n https://h/m \\\n -H \"K: \"$T # c":                       "n https://h/m map[K:${T}]",
	"It's easy:\nclaude mcp add n -e A=1 B=$(x y) npx -y p --scope user":                 "n npx|-y|p map[A:1 B:${input:output-1}]",
	"export T=k\ncodex mcp add n --url=https://h --bearer-token-env-var T":               "n https://h k",
	"PS> gemini mcp add n https://h `\n -H “K: $env:T”":                                  "n https://h map[K:${T}]",
	`droid mcp add n "npx -y p"`:                                                         "n npx|-y|p",
	`hermes mcp add n --command npx --args -y p`:                                         "n npx|-y|p",
	`curl https://h -sH $'K: a\u0021' -H 'sec-ch-ua: x' -u a:b -d '{}' | jq`:             "https://h map[K:a!] a:b",
	`A=k cmd /c npx -y mcp-remote@latest https://h --header K:${A}`:                      "https://h map[K:k]",
	`[a](https://cursor.com/install-mcp?name=n&config=eyJjb21tYW5kIjoiYSBiIn0%3D)`:       `n {"args":["b"],"command":"a"}`,
	`https://vscode.dev/redirect?url=vscode%3Amcp%2Finstall%3F%257B%2522url%2522:1%257D`: `{"url":1}`,
	`goose://extension?cmd=npx&arg=p&id=n`:                                               "n npx|p",
	"npx -y p\nhttps://h/mcp\ncurl -fsSL https://h/i | sh":                               "",
}

func TestEveryShapeIsRead(t *testing.T) {
	for text, want := range shapes {
		entries, ok, err := Read(text)
		if got := show(entries); got != want || err != nil || ok != (want != "") {
			t.Errorf("%s\ngot %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestErrorsQuoteNothing(t *testing.T) {
	for _, text := range []string{`claude mcp add n "s3cret`, `amp mcp add n https://h -H s3cret`, `vscode:mcp/install?%7Bs3cret`} {
		if _, ok, err := Read(text); !ok || err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestRegistryChoicesComeBestFirst(t *testing.T) {
	root, err := syntax.Parse([]byte(`{"name":"a.b/n","packages":[
		{"registryType":"oci","identifier":"i:${VERSION}","environmentVariables":[{"name":"K","isSecret":true},{"name":"O"}]},
		{"registryType":"npm","identifier":"@s/p","version":"1"}],
		"remotes":[{"url":"https://{r}/m","variables":{"r":{"default":"eu"}}}]}`), syntax.JSON)
	entries, _ := Registry(root)
	if got := show(entries); err != nil || got != "n https://eu/m; n npx|-y|@s/p@1; n docker|run|-i|--rm|-e|K|i map[K:${input:K}]" {
		t.Error(got, err)
	}
}

func FuzzRead(f *testing.F) {
	for text := range shapes {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		entries, _, _ := Read(text)
		for _, e := range entries {
			if e.Config == nil && e.Server.URL == "" && len(e.Server.Command) == 0 && !strings.Contains(text, "$") {
				t.Error("an entry has no target")
			}
		}
	})
}
