package tui_test

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpknock/mcpknock/internal/mcptest"
	"github.com/mcpknock/mcpknock/store"
)

func snippet(address, token string) string {
	return fmt.Sprintf("{\n  \"mcpServers\": {\n    \"notes\": {\"url\": %q, \"headers\": {\"Authorization\": \"Bearer %s\"}}\n  }\n}\n", address, token)
}

func (w *world) cursorConfig(text string) (file string) {
	file = filepath.Join(w.user, ".cursor", "mcp.json")
	must(w.t, os.MkdirAll(filepath.Dir(file), 0o700))
	must(w.t, os.WriteFile(file, []byte(text), 0o600))
	return file
}

func TestAPastedSnippetIsProbedWithoutShowingItsKey(t *testing.T) {
	w := newWorld(t)
	term := w.start(launch{})
	term.Shows("URL or command")
	enter(term, "```json\n"+snippet(locked(t).URL, mcptest.Key)+"```")
	equal(t, "the token", w.saves(term).Bearer, mcptest.Key)
}

func TestAPlaceholderInASnippetLeadsToTheKeyField(t *testing.T) {
	w, server := newWorld(t), locked(t)
	term := w.start(launch{})
	term.Shows("URL or command")
	enter(term, snippet(server.URL, "YOUR_API_KEY"))
	term.Shows("> Bearer token")
	term.Press("enter")
	enter(term, mcptest.Key)
	equal(t, "the token", w.saves(term).Bearer, mcptest.Key)
	for _, r := range server.Requests() {
		equal(t, "whether the placeholder was sent", strings.Contains(r.Header.Get("Authorization"), "YOUR"), false)
	}
}

func TestACommandFromALinkRunsOnlyAfterAYes(t *testing.T) {
	w, pids := newWorld(t), filepath.Join(t.TempDir(), "pids")
	command := mcptest.Command("pidfile=" + pids)
	config := fmt.Sprintf(`{"command": %q, "args": ["%s"]}`, command[0], strings.Join(command[1:], `", "`))
	term := w.start(launch{})
	term.Shows("URL or command")
	enter(term, "cursor://anysphere.cursor-deeplink/mcp/install?name=notes&config="+url.QueryEscape(base64.StdEncoding.EncodeToString([]byte(config))))
	term.Shows("Run it? (y/n)")
	if _, err := os.Stat(pids); err == nil {
		t.Fatal("it ran unasked")
	}
	term.Press("y")
	w.saves(term)
}

func TestTheFirstStartOffersWhatClientsHave(t *testing.T) {
	w, server := newWorld(t), locked(t)
	w.cursorConfig(snippet(server.URL, mcptest.Key))
	term := w.start(launch{})
	term.Shows("Already configured", "Cursor", server.URL)
	term.Press("ctrl+t")
	term.Shows("1 server")
	equal(t, "the token", w.stored("notes").Bearer, mcptest.Key)
}

func TestTheDashboardInstallsAndUninstalls(t *testing.T) {
	w, server := newWorld(t), locked(t)
	// A test binary lives in a temporary folder, so the entry names the one on PATH.
	bin := t.TempDir()
	must(t, os.WriteFile(filepath.Join(bin, "mcpknock"), nil, 0o700))
	w.env = []string{"PATH=" + bin}
	before := snippet(server.URL, mcptest.Key)
	file := w.cursorConfig(before)
	w.keep(store.Server{Name: "notes", URL: server.URL, Bearer: mcptest.Key})
	read := func() string {
		data, err := os.ReadFile(file)
		must(t, err)
		return string(data)
	}
	term := w.start(launch{})
	term.Shows("press i to install")
	term.Press("i")
	term.Shows("> Cursor")
	term.Press("enter")
	term.Shows("replaces the entry", "Bearer ••••")
	equal(t, "the file before a yes", read(), before)
	term.Press("y")
	term.Shows("✓ installed")
	equal(t, "whether it runs the proxy", strings.Contains(read(), `["proxy", "notes"]`), true)
	term.Press("u")
	term.Shows("Uninstall")
	term.Press("y")
	term.Shows("proxy out of Cursor")
	equal(t, "the file", read(), before)
}
