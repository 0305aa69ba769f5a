package proxy

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpknock/mcpknock/internal/rpc"
	"github.com/mcpknock/mcpknock/store"
)

// asking is the SDK's server with a tool that reports progress, then asks three questions.
func asking(t *testing.T, version string, subscribed *atomic.Int64) (*mcp.Server, string) {
	server := mcp.NewServer(&mcp.Implementation{Name: "asking"}, &mcp.ServerOptions{
		SupportedProtocolVersions: []string{version},
		SubscribeHandler:          func(context.Context, *mcp.SubscribeRequest) error { subscribed.Add(1); return nil },
		UnsubscribeHandler:        func(context.Context, *mcp.UnsubscribeRequest) error { return nil },
	})
	server.AddResource(&mcp.Resource{URI: "notes://today", Name: "today"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "interview"}, func(ctx context.Context, req *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
		if answers := req.Params.InputResponses; answers != nil {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: req.Params.RequestState + string(rpc.Marshal(answers))}}}, nil, nil
		}
		err := req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: req.Params.GetProgressToken(), Progress: 1})
		return &mcp.CallToolResult{RequestState: "round-one", InputRequests: mcp.InputRequestMap{
			"form":  &mcp.ElicitParams{Message: "Sure?", RequestedSchema: map[string]any{"type": "object", "properties": map[string]any{}}},
			"model": &mcp.CreateMessageParams{MaxTokens: 5}, //nolint:staticcheck // deprecated, and still to be relayed
			"roots": &mcp.ListRootsParams{},                 //nolint:staticcheck // likewise
		}}, nil, err
	})
	options := &mcp.StreamableHTTPOptions{Stateless: version == rpc.Modern}
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options))
	t.Cleanup(web.Close)
	return server, web.URL
}

//nolint:staticcheck // sampling and roots are deprecated, and still to be relayed
func TestTheSDKsClientAndServerConverseAcrossEras(t *testing.T) {
	t.Parallel()
	for _, agentEra := range []string{legacy, rpc.Modern} {
		for _, serverEra := range []string{legacy, rpc.Modern} {
			t.Run("agent "+agentEra+" server "+serverEra, func(t *testing.T) {
				t.Parallel()
				var subscribed, progress, listChanges, updates atomic.Int64
				server, url := asking(t, serverEra, &subscribed)
				r := newRig(t, store.Server{URL: url})
				client := mcp.NewClient(&mcp.Implementation{Name: "sdk"}, &mcp.ClientOptions{
					ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
						return &mcp.ElicitResult{Action: "decline"}, nil
					},
					CreateMessageHandler: func(context.Context, *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
						return &mcp.CreateMessageResult{Role: "assistant", Content: &mcp.TextContent{Text: "sampled"}}, nil
					},
					ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { progress.Add(1) },
					ToolListChangedHandler:      func(context.Context, *mcp.ToolListChangedRequest) { listChanges.Add(1) },
					ResourceUpdatedHandler:      func(context.Context, *mcp.ResourceUpdatedNotificationRequest) { updates.Add(1) },
				})
				client.AddRoots(&mcp.Root{URI: "file:///project"})
				in, out, _ := r.serve(io.Discard)
				session, err := client.Connect(t.Context(), &mcp.IOTransport{Reader: out, Writer: in}, &mcp.ClientSessionOptions{ProtocolVersion: agentEra})
				if err != nil {
					t.Fatal(err)
				}
				defer session.Close()
				if got := session.InitializeResult().ProtocolVersion; got != agentEra {
					t.Fatalf("the agent speaks %s", got)
				}

				result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "interview", Meta: mcp.Meta{"progressToken": "p"}})
				if err != nil {
					t.Fatal(err)
				}
				contains(t, rpc.Marshal(result), "round-one", "decline", "sampled", "file:///project")
				if calls := r.journal(); len(calls) != 1 || calls[0].Client != "sdk" {
					t.Errorf("the rounds were journalled as %+v", calls)
				}
				eventually(t, "progress", func() bool { return progress.Load() == 1 })

				if err := session.Subscribe(t.Context(), &mcp.SubscribeParams{URI: "notes://today"}); err != nil {
					t.Fatal(err)
				}
				eventually(t, "the subscription", func() bool { return subscribed.Load() > 0 })
				eventually(t, "news of the resource", func() bool {
					err := server.ResourceUpdated(t.Context(), &mcp.ResourceUpdatedNotificationParams{URI: "notes://today"})
					return err == nil && updates.Load() > 0
				})
				server.RemoveTools("interview")
				eventually(t, "news of the list", func() bool { return listChanges.Load() > 0 })
			})
		}
	}
}
