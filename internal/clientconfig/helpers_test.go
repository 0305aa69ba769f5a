package clientconfig

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpknock/mcpknock/store"
)

// machine is an empty Linux home with a project in it.
func machine(t testing.TB, variables ...string) Env {
	home := t.TempDir()
	return Env{Home: home, Dir: filepath.Join(home, "project"), OS: "linux", Getenv: func(name string) string {
		for _, pair := range variables {
			if value, ok := strings.CutPrefix(pair, name+"="); ok {
				return value
			}
		}
		return ""
	}}
}

func write(t testing.TB, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func client(t testing.TB, id string) Client {
	t.Helper()
	c, err := Find(id)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// only is the one entry of a pasted text.
func only(t *testing.T, pasted string) Entry {
	t.Helper()
	found, ok := Read([]byte(pasted), "", machine(t))
	if !ok || len(found.Entries) != 1 || len(found.Problems) > 0 || found.Entries[0].Problem != "" {
		t.Fatalf("%s\ngave %v:\n%s", pasted, ok, describe(found))
	}
	return found.Entries[0]
}

// brief is every field of s that is set, on one line.
func brief(s store.Server) string {
	var parts []string
	add := func(name, value string) {
		if value != "" && value != "[]" && value != "map[]" && value != "0s" && value != "0" {
			parts = append(parts, name+"="+value)
		}
	}
	add("url", s.URL)
	add("command", fmt.Sprintf("%q", s.Command))
	add("dir", s.Dir)
	add("bearer", s.Bearer)
	add("basic", s.Basic)
	add("headers", fmt.Sprint(s.Headers))
	add("env", fmt.Sprint(s.Env))
	add("oauth", s.OAuth.Flow)
	add("client", s.OAuth.ClientID)
	add("secret", s.OAuth.ClientSecret)
	add("scope", s.OAuth.Scope)
	add("port", fmt.Sprint(s.OAuth.CallbackPort))
	add("timeout", s.Timeout.String())
	add("transport", s.Transport)
	add("ca", s.CAFile)
	add("cert", s.ClientCert)
	add("key", s.ClientKey)
	return strings.Join(parts, " ")
}

func describe(found Found) string {
	var out strings.Builder
	line := func(label string, values ...string) {
		for _, value := range values {
			if value != "" {
				fmt.Fprintf(&out, "  %s: %s\n", label, value)
			}
		}
	}
	for _, e := range found.Entries {
		fmt.Fprintf(&out, "%s (%q in %s, line %d)\n", e.Name, e.Original, e.Client, e.Line)
		line("server", brief(e.Server))
		if e.Disabled {
			line("state", "disabled")
		}
		for _, q := range e.Questions {
			line("asks", fmt.Sprintf("%s: %s (secret %v, default %q)", q.Place, q.Prompt, q.Secret, q.Default))
		}
		line("skip", e.Skip)
		line("problem", e.Problem)
		line("flag", e.Flags...)
		line("note", e.Notes...)
	}
	for _, p := range found.Problems {
		fmt.Fprintf(&out, "%s:%d: %s\n", filepath.Base(p.File), p.Line, p.Why)
	}
	return out.String()
}
