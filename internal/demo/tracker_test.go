package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/mcpknock/mcpknock/internal/fault"
	"github.com/mcpknock/mcpknock/internal/gateway"
	"github.com/mcpknock/mcpknock/internal/schema"
)

// tracker is the client that a visitor's workbench would have.
func tracker(t *testing.T) *gateway.Client {
	t.Helper()
	v := newVisit(t)
	c := v.gateway.Client(v.server("tracker"), gateway.ClientOptions{Asks: true})
	t.Cleanup(c.Close)
	return c
}

func succeed(t *testing.T, c *gateway.Client, call gateway.Call, want string) json.RawMessage {
	t.Helper()
	out := c.Call(t.Context(), call)
	if out.Class != fault.OK || !strings.Contains(string(out.Result), want) {
		t.Fatalf("%s: %s %s, want %s in the result", call.Name, out.Summary, out.Result, want)
	}
	return out.Result
}

func TestTrackerHasAToolOfEachKind(t *testing.T) {
	c := tracker(t)
	tools, f := c.Tools(t.Context())
	if f != nil {
		t.Fatal(f)
	}
	named := func(name string) gateway.Tool {
		return tools[slices.IndexFunc(tools, func(tool gateway.Tool) bool { return tool.Name == name })]
	}
	if !named("delete_issue").Destructive {
		t.Error("delete_issue is not marked destructive")
	}
	succeed(t, c, gateway.Call{Name: "create_issue", Arguments: json.RawMessage(`{"title":"Slow","found_in":{"platform":"linux"}}`)}, `"priority":"normal"`)

	var result struct {
		StructuredContent json.RawMessage
		Content           []struct{ Data []byte }
	}
	_ = json.Unmarshal(succeed(t, c, gateway.Call{Name: "get_issue", Words: []string{"number=12"}}, "Login times out"), &result)
	if problem, checked := schema.Check(named("get_issue").OutputSchema, result.StructuredContent); problem != "" || !checked {
		t.Errorf("structured output: checked %v, %s", checked, problem)
	}
	_ = json.Unmarshal(succeed(t, c, gateway.Call{Name: "chart_issues"}, "image/png"), &result)
	if _, err := png.Decode(bytes.NewReader(result.Content[1].Data)); err != nil {
		t.Errorf("the chart: %v", err)
	}
}

func TestTheReportTellsItsProgressAndCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	heard := make(chan gateway.Progress, 5)
	out := tracker(t).Call(ctx, gateway.Call{Name: "build_report", Progress: func(p gateway.Progress) {
		heard <- p
		cancel()
	}})
	if out.Class != fault.Cancelled {
		t.Fatalf("class = %s", out.Class)
	}
	if p := <-heard; p.Total != 5 || p.Message != "Reading Monday" {
		t.Errorf("progress = %+v", p)
	}
}

func TestClosingAnIssueAsksWhy(t *testing.T) {
	c := tracker(t)
	for want, answer := range map[string]gateway.Answer{
		"as duplicate": {Action: "accept", Content: json.RawMessage(`{"reason":"duplicate"}`)},
		"stays open":   {Action: "decline"},
	} {
		ask := func(context.Context, gateway.Question) gateway.Answer { return answer }
		succeed(t, c, gateway.Call{Name: "close_issue", Words: []string{"number=15"}, Ask: ask}, want)
	}
}

func TestTrackerHasAResourceATemplateAndAPrompt(t *testing.T) {
	c := tracker(t)
	resources, f := c.Resources(t.Context())
	if f != nil || len(resources) != 2 || !resources[1].Template {
		t.Fatalf("resources = %+v, %v", resources, f)
	}
	succeed(t, c, gateway.Call{Method: gateway.MethodResource, Name: resources[0].URI}, "Filing an issue")
	uri, err := resources[1].Expand(json.RawMessage(`{"number":"15"}`))
	if err != nil {
		t.Fatal(err)
	}
	succeed(t, c, gateway.Call{Method: gateway.MethodResource, Name: uri}, "Dark mode")
	succeed(t, c, gateway.Call{Method: gateway.MethodPrompt, Name: "triage", Words: []string{"problem=It is slow"}}, "reports: It is slow")
}
