package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const guide = "# Filing an issue\n\nSay what you did, what you expected and what happened.\n"

// addLibrary gives the tracker a resource, a template and a prompt.
func addLibrary(s *mcp.Server) {
	s.AddResource(&mcp.Resource{URI: "tracker://guide", Name: "guide", Description: "How to file an issue.", MIMEType: "text/markdown"},
		func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: guide}}}, nil
		})
	s.AddResourceTemplate(&mcp.ResourceTemplate{
		URITemplate: "tracker://issues/{number}", Name: "issue", Description: "One issue, such as 12.", MIMEType: "application/json",
	}, readIssue)
	s.AddPrompt(&mcp.Prompt{Name: "triage", Description: "Ask a model how urgent a problem is.", Arguments: []*mcp.PromptArgument{
		{Name: "problem", Description: "What was reported.", Required: true},
	}}, triage)
}

func readIssue(_ context.Context, r *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	number, _ := strconv.Atoi(path.Base(r.Params.URI)) // What is no number is no issue either.
	found, err := findIssue(number)
	if err != nil {
		return nil, mcp.ResourceNotFoundError(r.Params.URI)
	}
	text, err := json.Marshal(found)
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: string(text)}}}, err
}

func triage(_ context.Context, r *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	text := fmt.Sprintf("A user reports: %s\nIs it low, normal or urgent? Give one reason.", r.Params.Arguments["problem"])
	return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: text}}}}, nil
}
