package mcptest

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestMain(m *testing.M) {
	Main()
	os.Exit(m.Run())
}

// The official client is the witness that these servers speak MCP.
func TestTheSDKClientCanUseEveryKindOfServer(t *testing.T) {
	streamable := func(c Config) mcp.Transport { return &mcp.StreamableClientTransport{Endpoint: New(t, c).URL} }
	stdio := func(quirks ...string) mcp.Transport {
		argv := Command(quirks...)
		return &mcp.CommandTransport{Command: exec.Command(argv[0], argv[1:]...)}
	}
	for name, tc := range map[string]struct {
		transport mcp.Transport
		version   string
	}{
		"json":         {streamable(Config{}), defaultVersion},
		"streaming":    {streamable(Config{Streaming: true, Version: "2025-03-26"}), "2025-03-26"},
		"modern":       {streamable(Config{Version: modernVersion}), modernVersion},
		"sse":          {&mcp.SSEClientTransport{Endpoint: New(t, Config{SSE: true}).URL}, oldestVersion},
		"stdio":        {stdio("chatty"), defaultVersion},
		"modern stdio": {stdio("modern"), modernVersion},
	} {
		t.Run(name, func(t *testing.T) {
			session, err := mcp.NewClient(&mcp.Implementation{Name: "witness"}, nil).Connect(t.Context(), tc.transport, nil)
			if err != nil {
				t.Fatal(err)
			}
			defer session.Close()
			if got := session.InitializeResult().ProtocolVersion; got != tc.version {
				t.Errorf("version = %s, want %s", got, tc.version)
			}
			if list, err := session.ListTools(t.Context(), nil); err != nil || len(list.Tools) != 4 {
				t.Errorf("tools = %v, %v", list, err)
			}
			result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "echo", Arguments: object{"count": 2}})
			if err != nil || result.Content[0].(*mcp.TextContent).Text != `{"count":2}` {
				t.Errorf("echo = %v, %v", result, err)
			}
			if _, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: resourceURI}); err != nil {
				t.Error(err)
			}
			if _, err := session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: promptName}); err != nil {
				t.Error(err)
			}
		})
	}
}

func post(t *testing.T, s *Server, body string, headerPairs ...string) (status int, reply string) {
	t.Helper()
	r, err := http.NewRequest(http.MethodPost, s.URL, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	r.Close = true
	r.Header.Set("Accept", "application/json, text/event-stream")
	for i := 0; i < len(headerPairs); i += 2 {
		r.Header.Set(headerPairs[i], headerPairs[i+1])
	}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return 0, ""
	}
	defer response.Body.Close()
	data, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(data)
}

func TestRefusals(t *testing.T) {
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","_meta":{
		"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`
	for name, tc := range map[string]struct {
		config  Config
		headers []string
		status  int
		says    string
	}{
		"no session":       {Config{}, nil, 400, "initialize first"},
		"lost session":     {Config{}, []string{sessionHeader, "gone"}, 404, "No such session"},
		"POST to a stream": {Config{SSE: true}, nil, 405, ""},
		"no Mcp-Name":      {Config{Version: modernVersion}, []string{versionHeader, modernVersion, "Mcp-Method", callMethod}, 400, "-32020"},
		"wrong key":        {Config{Gate: Require("X-Key", Key, nil)}, []string{"X-Key", OtherKey}, 401, Body},
		"dropped":          {Config{Gate: OnCall(Drop)}, nil, 0, ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := New(t, tc.config)
			if status, reply := post(t, s, call, tc.headers...); status != tc.status || !strings.Contains(reply, tc.says) {
				t.Errorf("got %d %s, want %d %s", status, reply, tc.status, tc.says)
			}
			if s.Calls() != 1 {
				t.Errorf("Calls() = %d, want 1", s.Calls())
			}
		})
	}
}

func TestRestartKeepsThePort(t *testing.T) {
	s := New(t, Config{Gate: Reply(http.StatusTeapot, "")})
	s.Stop()
	if status, _ := post(t, s, ""); status != 0 {
		t.Errorf("a stopped server answered %d", status)
	}
	s.Restart()
	if status, _ := post(t, s, ""); status != http.StatusTeapot {
		t.Errorf("a restarted server answered %d", status)
	}
}

func TestRefusedURLRefuses(t *testing.T) {
	u, err := url.Parse(RefusedURL(t))
	if err != nil {
		t.Fatal(err)
	}
	_, err = net.Dial("tcp", u.Host)
	if failure, ok := errors.AsType[*net.OpError](err); !ok || failure.Timeout() {
		t.Errorf("dial: %v", err)
	}
}
