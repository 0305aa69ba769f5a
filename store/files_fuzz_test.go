package store

import (
	"bytes"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/mcpknock/mcpknock/internal/fault"
	"github.com/mcpknock/mcpknock/internal/redact"
)

func FuzzServersAreRefusedByLineOrSurviveARewrite(f *testing.F) {
	for _, seed := range []string{
		`{"version":1,"servers":{"a":{"url":"https://a/mcp","headers":{"k":"${secret:1}"},"timeout":"3s","secrets_in":"file","secrets_id":"x"}}}`,
		"\ufeff{\r\n\"servers\":{\"a\":{\"id\":\"i\",\"command\":[\"x\"],\"env\":{},\"new\":[1e400]},\"b\":{\"id\":\"i\",\"command\":[\"y\"]}},\"x\":1}",
		`{"servers":{"a":{"url":"https://a","oauth":{"flow":"code","callback_port":1,"new":null}}}}`,
		`{"version":2}`, `{"servers":{"a":1,"a":2}}`, `{"servers":null}`, `{`, ` []`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := parseConfig("servers.json", data)
		if err != nil {
			if said := fault.From(err).Detail; !strings.Contains(said, " line ") || said != redact.Clean(said) {
				t.Errorf("it is refused with %q", said)
			}
			return
		}
		again, err := parseConfig("servers.json", c.encode())
		if err != nil || len(again.servers) != len(c.servers) {
			t.Fatalf("it is rewritten as %s: %v", c.encode(), err)
		}
		for name, r := range c.servers {
			if got, want := again.servers[name].Clone(), r.normal().Clone(); !reflect.DeepEqual(got.Masked(), want.Masked()) || !bytes.Equal(again.encode(), c.encode()) {
				t.Errorf("%#v changes to %#v", want, got)
			}
		}
	})
}

func FuzzDamageInTheJournalCostsNoLaterCall(f *testing.F) {
	whole := string(Entry{Server: "notes", Tool: "echo", Class: "ok"}.line())
	for _, seed := range []string{whole + whole[:40], "\x00\x00\x00", "\n\nnull\n{}\n", `{"time":"x"}`, whole + whole[:len(whole)-1]} {
		f.Add([]byte(seed), "text\n\xff", []byte("{\n\"a\":1}"))
	}
	s := open(f.TempDir())
	do(os.MkdirAll(s.journal.dir, folderMode))
	f.Fuzz(func(t *testing.T, damage []byte, text string, wire []byte) {
		if len(damage) >= segmentSize {
			t.Skip("the call would go to another segment")
		}
		write(s.journal.path(1), string(damage))
		do(s.Append(Entry{Server: "last", Class: "auth", Text: text, Stderr: text, Params: wire, Wire: wire}))
		follower := s.Follow(true)
		defer follower.Close()
		forward, backward := must(follower.Next()), must(s.Recent("", len(damage)+1))
		if len(backward) == 0 || backward[len(backward)-1].Server != "last" || len(forward) != len(backward) {
			t.Errorf("read forward it is %v, and backward %v", forward, backward)
		}
	})
}
