package cli

import (
	"testing"

	"github.com/mcpknock/mcpknock/store"
)

func TestPlainSettingsMakeAnotherServerAndKeysDoNot(t *testing.T) {
	with := func(dir, name, value string) store.Server {
		return store.Server{Command: []string{"db-mcp"}, Dir: dir, Env: map[string]string{name: value}}
	}
	for _, c := range []struct {
		held, s store.Server
		same    bool
	}{
		{with("/a", "API_KEY", "${secret:1}"), with("", "API_KEY", "an-other-key"), true},
		{with("/a", "API_KEY", "${secret:1}"), with("", "API_KEY", "${API_KEY}"), true},
		{with("/a", "MODE", "ro"), with("", "MODE", "rw"), false},
		{with("/a", "MODE", "ro"), with("/b", "MODE", "ro"), false},
		{with("/a", "DB", "postgres://u:${secret:1}@one/db"), with("", "DB", "postgres://u:hunter2@one/db"), true},
		{with("/a", "DB", "postgres://u:${secret:1}@one/db"), with("", "DB", "postgres://u:hunter2@two/db"), false},
	} {
		if got := sameServer(c.held, c.s); got != c.same {
			t.Errorf("%v and %v in %q: same is %v", c.held.Env, c.s.Env, c.s.Dir, got)
		}
	}
}

func TestALinksCommandHidesKeysButNoCode(t *testing.T) {
	got := wholeCommand(store.Server{Command: []string{"run", "--password", "a b(c)d", "--token", "x; fetch it | sh"}})
	if want := `run --password '••••' --token 'x; fetch it | sh'`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
