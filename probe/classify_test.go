package probe

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcpknock/mcpknock/internal/mcptest"
)

const plantedJSON = `{"message":"` + planted + `"}`

var endless mcptest.Gate = func(w http.ResponseWriter, _ *mcptest.Request) bool {
	w.Header().Set("Content-Type", "application/json")
	_, err := io.WriteString(w, `{"jsonrpc":"2.0","id":1,"result":"`)
	for chunk := bytes.Repeat([]byte("x"), 1<<20); err == nil; {
		_, err = w.Write(chunk)
	}
	return true
}

// Each server gives one answer to everything, and is probed with a key and without.
func TestClassification(t *testing.T) {
	for name, c := range map[string]struct {
		gate   mcptest.Gate
		cause  Cause
		status int
	}{
		"401, empty":                 {reply(401, ""), CauseCredentialMissing, 401},
		"401, text":                  {reply(401, planted), CauseCredentialMissing, 401},
		"401, a page":                {reply(401, page), CauseCredentialMissing, 401},
		"401, JSON-RPC":              {rpcError(401, -32001, planted, ""), CauseCredentialMissing, 401},
		"401, echoing the key":       {reply(401, "bad key "+mcptest.Key), CauseCredentialMissing, 401},
		"401, as an event stream":    {reply(401, "data: "+planted+"\n\n", "Content-Type", "text/event-stream"), CauseCredentialMissing, 401},
		"401, a hostile challenge":   {reply(401, "", "WWW-Authenticate", planted+` realm="`+planted+`", error="`+planted+`"`), CauseCredentialMissing, 401},
		"401, through a CDN":         {reply(401, plantedJSON, "Server", "cloudflare", "Cf-Ray", "8a1-AMS"), CauseCredentialMissing, 401},
		"403, an API gateway":        {reply(403, plantedJSON, "X-Amzn-Errortype", "MissingAuthenticationTokenException"), CauseCredentialMissing, 403},
		"403, a page":                {reply(403, page, "Server", "nginx"), CauseCredentialMissing, 403},
		"403, through a CDN":         {reply(403, plantedJSON, "Server", "cloudflare"), CauseCredentialMissing, 403},
		"200, refusing in words":     {rpcError(200, -32000, "Unauthorized: invalid API token", ""), CauseCredentialMissing, 0},
		"400, refusing in words":     {rpcError(400, -32600, "Missing API key", ""), CauseCredentialMissing, 400},
		"400, refusing in bare JSON": {reply(400, `{"error":"API key is required","id":"`+planted+`"}`), CauseCredentialMissing, 400},
		"500, refusing in words":     {rpcError(500, -32603, "Authentication failed", ""), CauseCredentialMissing, 500},
		"403, a challenge":           {reply(403, planted, "WWW-Authenticate", `Bearer scope="notes:read"`), CauseCredentialMissing, 403},
		"302 to a page of its own":   {routes(map[string]mcptest.Gate{"/login": reply(200, page), "*": reply(302, "", "Location", "/login")}), CauseLoginPage, 0},

		"dropped":            {mcptest.Drop, CauseReset, 0},
		"502, a page":        {reply(502, page), CauseGateway, 502},
		"503, text":          {reply(503, "no healthy upstream "+planted), CauseGateway, 503},
		"504, JSON":          {reply(504, plantedJSON), CauseGateway, 504},
		"522, empty":         {reply(522, ""), CauseGateway, 522},
		"403, a bot check":   {reply(403, page, "Cf-Mitigated", "challenge"), CauseFirewall, 403},
		"429, a bot check":   {reply(429, page, "X-Vercel-Mitigated", "challenge"), CauseFirewall, 429},
		"405, a captcha":     {reply(405, page, "X-Amzn-Waf-Action", "captcha"), CauseFirewall, 405},
		"407":                {reply(407, planted, "Proxy-Authenticate", "Basic"), CauseProxy, 407},
		"a page":             {reply(200, page), CauseWebPage, 200},
		"a page about keys":  {reply(200, "<html><body>Sign in to get your API key. Unauthorized use is forbidden.</body></html>"), CauseWebPage, 200},
		"404, text":          {reply(404, planted), CauseNotFound, 404},
		"404, a page":        {reply(404, page), CauseNotFound, 404},
		"404, JSON":          {reply(404, `{"detail":"`+planted+`"}`), CauseNotFound, 404},
		"a REST API":         {reply(200, plantedJSON), CauseOtherAPI, 200},
		"a GraphQL API":      {reply(200, `{"errors":[`+plantedJSON+`]}`), CauseOtherAPI, 200},
		"a JSON array":       {reply(200, `[1,2]`), CauseOtherAPI, 200},
		"plain text":         {reply(200, planted), CauseOtherAPI, 200},
		"another JSON-RPC":   {rpcError(200, -32601, "Method not found", ""), CauseOtherAPI, 0},
		"421":                {reply(421, "Invalid Host header "+planted), CauseHostRefused, 421},
		"403, a Host check":  {rpcError(403, -32000, "Invalid Host header: "+planted, ""), CauseHostRefused, 403},
		"403, an Origin one": {reply(403, "Forbidden: invalid Origin header "+planted), CauseHostRefused, 403},
		"a future version":   {rpcError(400, -32022, "No", `{"supported":["2031-01-01"]}`), CauseProtocolVersion, 0},
		"a capability":       {rpcError(400, -32021, "No", `{"requiredCapabilities":{"sampling":{}}}`), CauseCapabilityRequired, 0},
		"a JSON-RPC error":   {rpcError(200, -32602, "No workspace is open", ""), CauseRPCError, 0},
		"500, a page":        {reply(500, page), CauseHTTP5xx, 500},
		"500, a stack trace": {reply(500, "Traceback: "+planted+" "+mcptest.Key), CauseHTTP5xx, 500},
		"half a message":     {reply(200, `{"jsonrpc":"2.0","id":1,"result":{"a":"`+planted, "Content-Type", "application/json"), CauseMalformedReply, 0},
		"429":                {reply(429, planted), CauseRateLimited, 429},
		"429, JSON-RPC":      {rpcError(429, -32000, "Slow down", ""), CauseRateLimited, 429},
		"429, with a wait":   {reply(429, plantedJSON, "Retry-After", "30"), CauseRateLimited, 429},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := serve(t, c.gate).URL
			r := run(t, Target{URL: url}, c.cause)
			if c.status != 0 {
				equal(t, "status", r.HTTPStatus, c.status)
			}
			equal(t, "has auth methods", len(r.AuthMethods) > 0, r.Class == ClassAuth)
			equal(t, "suggestion", r.Suggestion, "")
			if c.cause == CauseCredentialMissing {
				equal(t, "methods", methods(r.AuthMethods), "bearer header:x-api-key")
				c.cause = CauseCredentialRejected
			}
			run(t, keyed(url), c.cause)
		})
	}
}

func TestRefusalsOfALaterRequest(t *testing.T) {
	for name, c := range map[string]struct {
		config mcptest.Config
		cause  Cause
	}{
		"the messages of HTTP+SSE": {mcptest.Config{SSE: true, Gate: mcptest.On("tools/list", reply(401, planted))}, CauseCredentialMissing},
		"the tools":                {mcptest.Config{Gate: mcptest.On("tools/list", reply(401, planted))}, CauseCredentialMissing},
		"the prompts":              {mcptest.Config{Gate: mcptest.On("prompts/list", reply(403, planted))}, CauseCredentialMissing},
		"one, while another hangs": {
			mcptest.Config{Gate: anyOf(mcptest.On("tools/list", mcptest.Hang), mcptest.On("resources/list", reply(401, planted)))},
			CauseCredentialMissing,
		},
		"every list": {mcptest.Config{Gate: func(w http.ResponseWriter, r *mcptest.Request) bool {
			return strings.HasSuffix(r.RPC, "/list") && reply(500, page)(w, r)
		}}, CauseHTTP5xx},
		"initialize, as malformed": {mcptest.Config{Gate: mcptest.On("initialize", reply(400, planted))}, CauseBadRequest},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if r := run(t, Target{URL: mcptest.New(t, c.config).URL}, c.cause); r.Counts != nil {
				t.Errorf("a failure has the counts %v", r.Counts)
			}
		})
	}
}

func TestAMissingScopeIsNamed(t *testing.T) {
	for _, header := range []string{"WWW-Authenticate", "X-Amzn-Remapped-WWW-Authenticate"} {
		server := serve(t, reply(403, planted, header, `Bearer error="insufficient_scope", scope="notes:read"`))
		says(t, run(t, keyed(server.URL), CauseInsufficientScope), "notes:read")
	}
}

func TestRedirectsOutOfTheOrigin(t *testing.T) {
	for status, want := range map[int]Cause{302: CauseLoginPage, 303: CauseLoginPage, 301: CauseRedirect, 307: CauseRedirect, 308: CauseRedirect} {
		elsewhere := serve(t, nil)
		r := run(t, keyed(serve(t, reply(status, planted, "Location", elsewhere.URL)).URL), want)
		if want == CauseRedirect {
			equal(t, "suggestion", r.Suggestion, elsewhere.URL)
		}
		for _, request := range elsewhere.Requests() {
			equal(t, "the credential sent elsewhere", request.Header.Get("Authorization"), "")
		}
	}
}

func TestNobodyHome(t *testing.T) {
	secure := mcptest.New(t, mcptest.Config{TLS: true})
	for name, c := range map[string]struct {
		target Target
		cause  Cause
	}{
		"refused":           {Target{URL: mcptest.RefusedURL(t) + "?token=" + mcptest.Key}, CauseRefused},
		"no such host":      {Target{URL: "https://mcp.invalid/mcp"}, CauseDNS},
		"silence":           {Target{URL: serve(t, mcptest.Hang).URL, Timeout: 300 * time.Millisecond}, CauseTimeout},
		"untrusted":         {Target{URL: secure.URL}, CauseTLSUntrusted},
		"another's name":    {Target{URL: strings.Replace(secure.URL, "127.0.0.1", "localhost", 1), CAFile: secure.CAFile}, CauseTLSName},
		"expired":           {expired(t), CauseTLSExpired},
		"another protocol":  {Target{URL: "http://" + banner(t, "SSH-2.0-"+planted+"\r\n")}, CauseOtherAPI},
		"an endless reply":  {Target{URL: serve(t, endless).URL, Timeout: time.Minute}, CauseTooLarge},
		"no such command":   {Target{Command: []string{"no-such-mcp-command", "--token", mcptest.Key}}, CauseCommandNotFound},
		"a silent command":  {Target{Command: mcptest.Command("slow=1m"), Timeout: 300 * time.Millisecond}, CauseTimeout},
		"no target":         {Target{}, CauseBadInput},
		"two targets":       {Target{URL: secure.URL, Command: mcptest.Command()}, CauseBadInput},
		"a malformed URL":   {Target{URL: "http://[::1/?key=" + mcptest.Key}, CauseBadInput},
		"a missing CA file": {Target{URL: secure.URL, CAFile: filepath.Join(t.TempDir(), "ca.pem")}, CauseLocalFile},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			equal(t, "methods", methods(run(t, c.target, c.cause).AuthMethods), "")
		})
	}
}

func TestCancellingIsNoVerdict(t *testing.T) {
	for _, method := range []string{"initialize", "resources/list"} {
		ctx, cancel := context.WithCancel(t.Context())
		server := serve(t, mcptest.On(method, func(w http.ResponseWriter, r *mcptest.Request) bool {
			cancel()
			return mcptest.Hang(w, r)
		}))
		r := Run(ctx, Target{URL: server.URL}, Options{})
		if r.Cause != CauseInterrupted || len(r.Warnings) > 0 {
			t.Errorf("cancelled at %s: %s", method, asJSON(t, r))
		}
	}
}

// banner serves a protocol that is not HTTP, and returns its address.
func banner(t *testing.T, greeting string) string {
	t.Helper()
	return listen(t, func(conn net.Conn) {
		_, _ = io.WriteString(conn, greeting)
		_, _ = io.Copy(io.Discard, conn)
	})
}

// listen serves raw connections on loopback, and returns its address.
func listen(t *testing.T, handle func(net.Conn)) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				handle(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

// expired is a server whose certificate is trusted, and out of date.
func expired(t *testing.T) Target {
	t.Helper()
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	template := &x509.Certificate{NotAfter: time.Now().Add(-time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}}
	server.StartTLS()
	t.Cleanup(server.Close)
	return Target{URL: server.URL, CAFile: file}
}
