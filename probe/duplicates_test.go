package probe

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpknock/mcpknock/internal/mcptest"
)

func TestOnlyATrueDuplicateIsCalledOne(t *testing.T) {
	for name, c := range map[string]struct {
		pages    []string
		loops    bool
		warnings string
	}{
		"healthy":            {pages: []string{"alpha", "beta"}},
		"on one page":        {pages: []string{"alpha beta alpha"}, warnings: "duplicate_tool"},
		"across pages":       {pages: []string{"alpha beta", "alpha"}, warnings: "duplicate_tool"},
		"a stuck cursor":     {pages: []string{"alpha beta"}, loops: true, warnings: "cursor_loop"},
		"a cycle of cursors": {pages: []string{"alpha", "beta"}, loops: true, warnings: "cursor_loop"},
	} {
		t.Run(name, func(t *testing.T) {
			server := serve(t, nil)
			server.Handle("tools/list", func(params json.RawMessage) (any, *mcptest.Error) {
				var asked struct{ Cursor string }
				_ = json.Unmarshal(params, &asked) // the first request has none
				at, _ := strconv.Atoi(asked.Cursor)
				var result struct {
					Tools []json.RawMessage `json:"tools"`
					Next  string            `json:"nextCursor,omitempty"`
				}
				for tool := range strings.FieldsSeq(c.pages[at]) {
					result.Tools = append(result.Tools, fmt.Appendf(nil, `{"name":%q,"inputSchema":{"type":"object"}}`, tool))
				}
				if at++; at < len(c.pages) || c.loops {
					result.Next = strconv.Itoa(at % len(c.pages))
				}
				return result, nil
			})
			r := run(t, Target{URL: server.URL}, "")
			equal(t, "tools", r.Counts.Tools, 2)
			equal(t, "warnings", codes(r), c.warnings)
			if r.Warns("duplicate_tool") {
				says(t, r, "alpha")
			}
		})
	}
}
