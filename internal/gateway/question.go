package gateway

import (
	"context"
	"encoding/json"
	"net/url"

	"github.com/mcpknock/mcpknock/internal/oauth"
	"github.com/mcpknock/mcpknock/internal/rpc"
	"github.com/mcpknock/mcpknock/internal/schema"
)

const askingCapabilities = `{"elicitation":{"form":{},"url":{}}}`

// Question is a server's request for a person's input. Its text is masked but
// not cleaned.
type Question struct {
	Message string
	// Schema describes the form to fill in, unless there is a URL to visit instead.
	Schema json.RawMessage
	URL    string
}

// Answer is the person's reply to a Question.
type Answer struct {
	// Action is "accept", "decline" or "cancel".
	Action  string
	Content json.RawMessage
}

// asking answers a server's elicitation by asking a person.
func asking(ask func(context.Context, Question) Answer) func(context.Context, *rpc.Message) *rpc.Message {
	return func(ctx context.Context, m *rpc.Message) *rpc.Message {
		if m.Method != rpc.Elicit {
			return rpc.Unsupported(m.Method)
		}
		params := rpc.Members(m.Params)
		question := Question{Message: params.String("message"), Schema: params.Value("requestedSchema"), URL: params.String("url")}
		answer := ask(ctx, question)
		result := rpc.Object{"action": rpc.String(answer.Action)}
		if answer.Action == "accept" && question.URL == "" {
			result["content"] = schema.WithDefaults(question.Schema, rpc.Members(answer.Content).Encode())
		}
		return &rpc.Message{Result: result.Encode()}
	}
}

// OpenBrowser opens a web address, and nothing else that a server may have named.
// It reports whether a browser was started.
func OpenBrowser(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && (u.Scheme == "https" || u.Scheme == "http") && oauth.OpenBrowser(u.String())
}
