package probe

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mcpknock/mcpknock/internal/mcptest"
)

func TestMain(m *testing.M) {
	mcptest.Main()
	// No test may ask a real proxy or name server.
	_ = os.Setenv("NO_PROXY", "*")
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("no name server")
	}}
	m.Run()
}

const (
	planted = mcptest.Body
	page    = "<!doctype html><html><head><title>" + planted + "</title></head><body>" + planted + "</body></html>"
)

var reply = mcptest.Reply

func keyed(url string) Target {
	return Target{URL: url, Headers: map[string]string{"Authorization": "Bearer " + mcptest.Key}}
}

func serve(t *testing.T, gate mcptest.Gate) *mcptest.Server {
	t.Helper()
	return mcptest.New(t, mcptest.Config{Gate: gate})
}

// rpcError answers with a JSON-RPC error that has the request's id.
func rpcError(status, code int, message, data string) mcptest.Gate {
	return func(w http.ResponseWriter, r *mcptest.Request) bool {
		return reply(status, fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q,"data":%s}}`,
			cmp.Or(string(r.ID), "null"), code, message, cmp.Or(data, "null")))(w, r)
	}
}

// routes gives each path its gate, with "*" for any other.
func routes(gates map[string]mcptest.Gate) mcptest.Gate {
	return func(w http.ResponseWriter, r *mcptest.Request) bool {
		gate, ok := gates[r.URL.Path]
		if !ok {
			gate = gates["*"]
		}
		return gate != nil && gate(w, r)
	}
}

func anyOf(gates ...mcptest.Gate) mcptest.Gate {
	return func(w http.ResponseWriter, r *mcptest.Request) bool {
		return slices.ContainsFunc(gates, func(g mcptest.Gate) bool { return g(w, r) })
	}
}

func asJSON(t *testing.T, r Report) string {
	t.Helper()
	text, err := json.Marshal(r)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// run probes, checks the cause, and checks what must hold of every report.
func run(t *testing.T, target Target, want Cause) Report {
	t.Helper()
	var heard []Step
	r := Run(t.Context(), target, Options{OnStep: func(s Step) { heard = append(heard, s) }})
	text := asJSON(t, r)
	if r.Cause != want || r.OK() != (want == "") {
		t.Fatalf("want the cause %q, got %s", want, text)
	}
	for _, leak := range []string{planted, mcptest.Key, mcptest.OtherKey, `\u001b`, "dial tcp", "x509:"} {
		if strings.Contains(strings.ToLower(text), strings.ToLower(leak)) {
			t.Errorf("%s is in %s", leak, text)
		}
	}
	if r.Class != ClassUnreachable && strings.Contains(text, "unreachable") {
		t.Errorf("the wrong word is in %s", text)
	}
	if r.Summary == "" || !r.OK() && len(r.Next) == 0 {
		t.Errorf("a dead end: %s", text)
	}
	if r.Class == ClassAuth && len(r.AuthMethods) == 0 {
		t.Errorf("no way in: %s", text)
	}
	if !slices.Equal(heard, r.Steps) {
		t.Errorf("heard of the steps %v, but the report has %v", heard, r.Steps)
	}
	return r
}

// methods writes auth methods as "header:x-api-key bearer".
func methods(all []AuthMethod) string {
	var words []string
	for _, m := range all {
		words = append(words, strings.TrimSuffix(m.Kind+":"+m.Name, ":"))
	}
	return strings.Join(words, " ")
}

func codes(r Report) string {
	var words []string
	for _, w := range r.Warnings {
		words = append(words, w.Code)
	}
	return strings.Join(words, " ")
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func says(t *testing.T, r Report, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if text := asJSON(t, r); !strings.Contains(text, phrase) {
			t.Errorf("%q is not in %s", phrase, text)
		}
	}
}
