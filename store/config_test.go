package store

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/mcpknock/mcpknock/internal/fault"
)

func TestAHandWrittenFileIsReadAndItsExtrasAreKept(t *testing.T) {
	s := open(t.TempDir())
	write(s.Path(), "\uFEFF"+strings.ReplaceAll(`{
  "later": {"big": 9007199254740993},
  "servers": {
    "notes": {"url": "https://example.com/mcp?a=1&b=2", "timeout": "2m", "note": "mine", "bearer": "`+key+`"},
    "first": {"id": "same", "command": ["tool"]},
    "copy": {"id": "same", "command": ["tool"]}
  }
}`, "\n", "\r\n"))
	notes := must(s.Get("notes"))
	if notes.Timeout != 2*time.Minute || notes.ID != must(open(s.stateDir).Get("notes")).ID {
		t.Errorf("got %+v", notes)
	}
	if must(s.Get("first")).ID != "same" || must(s.Get("copy")).ID == "same" {
		t.Error("a copied entry shares its original's breaker")
	}
	notes.Name = "renamed"
	if must(s.Replace("notes", notes)).ID != notes.ID || bearerOf(s, "renamed") != key {
		t.Error("the id or the key changed")
	}
	text := read(s.Path())
	for _, kept := range []string{`"version": 1,` + "\r\n", "9007199254740993", `"note": "mine"`, "a=1&b=2", `"bearer": "${secret:1}"`} {
		if !strings.Contains(text, kept) {
			t.Errorf("%q is not in %s", kept, text)
		}
	}
}

func TestADamagedOrNewerFileIsNamedWithItsLineAndLeftAlone(t *testing.T) {
	servers := func(lines string) string { return "{\"servers\": {\n" + lines + "\n}}\n" }
	for text, phrase := range map[string]string{
		"{\n\"servers\": {\n\"a\": {\"bearer\": \"" + key: "line 3: it does not end",
		servers(`"a": {"url": "x",},`):                    "line 2: it is not valid JSON",
		"\x00\x00\x00\x00":                                "line 1",
		"[]":                                              "must be an object",
		"null":                                            "must be an object",
		`{"servers": []}`:                                 `"servers" must be an object`,
		"{\"servers\": 7,\n\"version\": 2}":               "newer mcpknock: line 2",
		`{"version": "one"}`:                              `"version" must be`,
		servers(`"a": {"url": "x"},` + "\n" + `"a": {}`): `line 3: "a" appears twice`,
		servers(`"a": {` + "\n" + `"timeout": 30}`):      `line 3: "timeout" must be a duration`,
		servers(`"a": {"command": "npx notes"}`):         `"command" must be a list`,
		servers(`"a": {}`):                               "line 2: a has neither",
		servers(`"a/b": {"url": "x"}`):                   "is not a name",
		servers(`"a": {"url": "x", "secrets_id": "b"}`):  "secrets_in",
	} {
		s := open(t.TempDir())
		write(s.Path(), text)
		_, listing := s.List()
		_, adding := s.Add(keyed("new", otherKey))
		for _, err := range []error{listing, adding, s.Remove("a")} {
			wantFault(t, err, fault.LocalFile, s.Path(), phrase)
		}
		if read(s.Path()) != text || holding(s, otherKey) != nil {
			t.Errorf("something was written beside %q", text)
		}
	}
}

func TestADamagedOrLostSecretsFile(t *testing.T) {
	s := open(t.TempDir())
	notes := must(s.Add(keyed("notes", key)))
	damaged := strings.TrimRight(read(s.secretsPath()), "}] \n")
	write(s.secretsPath(), damaged)
	_, err := s.Reveal(notes)
	wantFault(t, err, fault.LocalFile, "secrets.json is damaged")
	_, err = s.Add(keyed("mail", otherKey))
	wantFault(t, err, fault.LocalFile, "secrets.json is damaged")
	if read(s.secretsPath()) != damaged || len(must(s.List())) != 1 {
		t.Error("something was written")
	}

	do(os.Remove(s.secretsPath()))
	_, err = s.Reveal(notes)
	wantFault(t, err, fault.LocalFile, "missing from", "mcpknock auth notes")
	notes.Bearer = otherKey
	if must(s.Replace("notes", notes)); bearerOf(s, "notes") != otherKey {
		t.Error("the advice did not help")
	}
}

func TestAnEditIsSeenEvenIfTimeAndSizeAreTheSame(t *testing.T) {
	s, now := open(t.TempDir()), time.Now().Add(time.Second)
	for _, name := range []string{"a", "b"} {
		write(s.Path(), `{"servers": {"`+name+`": {"url": "x"}}}`)
		do(os.Chtimes(s.Path(), now, now))
		if got := must(s.List())[0].Name; got != name {
			t.Errorf("got %s, want %s", got, name)
		}
	}
}

func TestASymbolicLinkAndItsTargetsModeAreKept(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege")
	}
	s, target := open(t.TempDir()), filepath.Join(t.TempDir(), "dotfile.json")
	do(os.Symlink(must(filepath.Rel(s.configDir, target)), s.Path()))
	must(s.Add(keyed("first", "")))
	do(os.Chmod(target, 0o644))
	must(s.Add(keyed("second", "")))
	if _, err := os.Readlink(s.Path()); err != nil || !strings.Contains(read(target), "second") || must(os.Stat(target)).Mode() != 0o644 {
		t.Errorf("the link was replaced (%v), or its target's mode", err)
	}
}

func TestAStoreThatCannotBeWrittenSaysSoAndStillDecides(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	write(file, "")
	s := open(filepath.Join(file, "home"))
	_, adding := s.Add(keyed("notes", key))
	_, marking := s.Presence()
	calls := 0
	updating := s.UpdateState("a", func([]byte) []byte { calls++; return []byte("open") })
	for _, err := range []error{adding, marking, updating, s.Append(Entry{}), s.SetCache("a", []byte("b"))} {
		wantFault(t, err, fault.LocalFile, "Cannot write", file)
	}
	if calls != 1 {
		t.Errorf("change ran %d times", calls)
	}
}

func TestAReadOnlyFileIsNotReplaced(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("root may write anything")
	}
	s := open(t.TempDir())
	must(s.Add(keyed("notes", key)))
	do(os.Chmod(s.Path(), 0o400))
	_, err := s.Replace("notes", keyed("notes", otherKey))
	wantFault(t, err, fault.LocalFile, "servers.json", "permission")
	if bearerOf(s, "notes") != key || holding(s, otherKey) != nil {
		t.Error("the failed change left a trace")
	}
}
