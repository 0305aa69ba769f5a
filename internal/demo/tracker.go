package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// trackerTools is the server to explore in the workbench: it has one of everything.
func trackerTools(s *mcp.Server) {
	type filter struct {
		State string `json:"state,omitempty" jsonschema:"open or closed"`
	}
	addTool(s, reading("list_issues", "List the issues."), 60*time.Millisecond, func(filter, string) (string, error) {
		return "12 Login times out\n15 Dark mode", nil
	})
	mcp.AddTool(s, reading("get_issue", "Read one issue, as structured output."), getIssue)
	mcp.AddTool(s, reading("build_report", "Sum up the week's issues. It reports its progress."), buildReport)
	mcp.AddTool(s, reading("chart_issues", "Draw the issues closed each day, as an image."), chartIssues)
	mcp.AddTool(s, &mcp.Tool{Name: "create_issue", Description: "File an issue. Its form has a field of each kind.", InputSchema: json.RawMessage(draftSchema)}, createIssue)
	mcp.AddTool(s, &mcp.Tool{Name: "close_issue", Description: "Close an issue. It asks you why."}, closeIssue)
	destroys := true
	deleteIssue := &mcp.Tool{Name: "delete_issue", Description: "Delete an issue for good.", Annotations: &mcp.ToolAnnotations{DestructiveHint: &destroys}}
	addTool(s, deleteIssue, 40*time.Millisecond, func(in issueNumber, _ string) (string, error) {
		_, err := findIssue(in.Number)
		return fmt.Sprintf("Deleted issue %d. This being a demo, it is back already.", in.Number), err
	})
	addLibrary(s)
}

type issueNumber struct {
	Number int `json:"number" jsonschema:"the number of the issue, such as 12"`
}

type issue struct {
	Number int      `json:"number"`
	Title  string   `json:"title"`
	Open   bool     `json:"open"`
	Labels []string `json:"labels"`
}

func findIssue(number int) (issue, error) {
	switch number {
	case 12:
		return issue{12, "Login times out", true, []string{"bug", "auth"}}, nil
	case 15:
		return issue{15, "Dark mode", true, []string{"feature"}}, nil
	default:
		return issue{}, fmt.Errorf("there is no issue %d; try 12 or 15", number)
	}
}

func getIssue(ctx context.Context, _ *mcp.CallToolRequest, in issueNumber) (*mcp.CallToolResult, issue, error) {
	if err := work(ctx, 30*time.Millisecond); err != nil {
		return nil, issue{}, err
	}
	found, err := findIssue(in.Number)
	return nil, found, err
}

// buildReport is slow enough to be watched, and to be cancelled.
func buildReport(ctx context.Context, r *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
	days := []string{"Monday", "Tuesday", "Wednesday", "Thursday", "Friday"}
	for i, day := range days {
		if token := r.Params.GetProgressToken(); token != nil {
			// A caller that has gone is noticed below.
			_ = r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: token, Progress: float64(i), Total: float64(len(days)), Message: "Reading " + day,
			})
		}
		if err := work(ctx, 1200*time.Millisecond); err != nil {
			return nil, nil, err
		}
	}
	return textResult("2 issues are open, and 7 were closed."), nil, nil
}

const draftSchema = `{"type":"object","required":["title"],"properties":{
	"title":{"type":"string","minLength":3,"description":"What is wrong, in a few words."},
	"priority":{"type":"string","enum":["low","normal","urgent"],"default":"normal"},
	"estimate":{"type":"number","minimum":0.5,"maximum":40,"description":"Hours of work."},
	"labels":{"type":"array","items":{"type":"string"}},
	"notify":{"type":"boolean","default":true,"description":"Tell the team."},
	"found_in":{"$ref":"#/$defs/release"}},
	"$defs":{"release":{"type":"object","properties":{
		"version":{"type":"string","description":"Such as 2.4.1."},
		"platform":{"type":"string","enum":["linux","macos","windows"]}}}}}`

// createIssue answers with what it was sent, to show what the form made of each field.
func createIssue(_ context.Context, _ *mcp.CallToolRequest, draft map[string]any) (*mcp.CallToolResult, any, error) {
	return nil, map[string]any{"number": 16, "filed": draft}, nil
}

const reasonSchema = `{"type":"object","required":["reason"],"properties":{
	"reason":{"type":"string","enum":["fixed","duplicate","not planned"],"default":"fixed"},
	"comment":{"type":"string","description":"A last word for the reporter."}}}`

func closeIssue(_ context.Context, r *mcp.CallToolRequest, in issueNumber) (*mcp.CallToolResult, any, error) {
	found, err := findIssue(in.Number)
	if err != nil {
		return nil, nil, err
	}
	switch answer, answered := r.Params.InputResponses["why"].(*mcp.ElicitResult); {
	case !answered:
		question := &mcp.ElicitParams{Message: fmt.Sprintf("Why is %q being closed?", found.Title), RequestedSchema: json.RawMessage(reasonSchema)}
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"why": question}}, nil, nil
	case answer.Action != "accept":
		return textResult(fmt.Sprintf("Issue %d stays open.", in.Number)), nil, nil
	default:
		return textResult(fmt.Sprintf("Closed issue %d as %v.", in.Number, answer.Content["reason"])), nil, nil
	}
}
