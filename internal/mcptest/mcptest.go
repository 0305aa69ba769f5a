// Package mcptest runs real MCP servers for tests: on loopback HTTP, in either
// HTTP transport, and as a child process on stdio.
//
// It is written against the specification and shares no code with the client
// or the SDK, so that a misreading on one side shows up as a failure. A [Gate]
// in front of the server makes it misbehave in the way that a test is about.
package mcptest

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"
)

// Planted values: a test sends or serves them, then looks for them wherever
// they must not be.
const (
	Key      = "nk_live_7Qw3Zr8TbV5mXc2LpH9dYf4G"
	OtherKey = "nk_live_J6uE1sKa0WnB8hRt3CyM5vDq"
	Body     = "PLANTED-UPSTREAM-BODY"
)

// Config describes a server. The zero value is an open streamable HTTP server.
type Config struct {
	Version   string // the one protocol version it speaks: 2025-11-25, or 2024-11-05 with SSE
	Path      string // /mcp
	SSE       bool   // the HTTP+SSE transport instead of streamable HTTP
	Streaming bool   // answer each POST with an event stream instead of JSON
	TLS       bool   // serve https, with the certificate in Server.CAFile
	Name      string // notes
	Gate      Gate
}

// Request is an HTTP request that the server received, with its JSON-RPC
// message taken apart.
type Request struct {
	*http.Request

	Body       []byte
	RPC        string // the JSON-RPC method; "" when there is none
	ID, Params json.RawMessage
	Tool       string // the tool of a tools/call
}

// Server is a running MCP server. It is stopped when the test ends.
type Server struct {
	URL    string // the MCP endpoint
	Origin string // scheme, host and port
	CAFile string // with Config.TLS, a PEM file that makes the certificate trusted

	t       testing.TB
	config  Config
	service *service
	address string
	tls     *tls.Config

	mu       sync.Mutex
	http     *http.Server
	listener net.Listener
	gate     Gate
	requests []*Request
	sessions map[string]*session
}

// New starts a server on a free loopback port.
func New(t testing.TB, c Config) *Server {
	t.Helper()
	if c.SSE {
		c.Version = cmp.Or(c.Version, oldestVersion)
	}
	c.Version = cmp.Or(c.Version, defaultVersion)
	c.Path = cmp.Or(c.Path, "/mcp")
	s := &Server{
		t:        t,
		config:   c,
		service:  newService(cmp.Or(c.Name, "notes"), c.Version),
		gate:     c.Gate,
		sessions: map[string]*session{},
	}
	scheme := "http"
	if c.TLS {
		scheme = "https"
		s.tls, s.CAFile = selfSigned(t)
	}
	listener := listen(t)
	s.address = listener.Addr().String()
	s.Origin = scheme + "://" + s.address
	s.URL = s.Origin + c.Path
	s.serve(listener)
	t.Cleanup(s.Stop)
	return s
}

func listen(t testing.TB) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatalf("mcptest: %v", err)
	}
	return listener
}

func (s *Server) serve(listener net.Listener) {
	if s.tls != nil {
		listener = tls.NewListener(listener, s.tls)
	}
	server := &http.Server{
		Handler: http.HandlerFunc(s.receive),
		// Failed TLS handshakes are what many tests are about.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	s.mu.Lock()
	s.http, s.listener = server, listener
	s.mu.Unlock()
	go func() { _ = server.Serve(listener) }()
}

// Stop closes the port and every connection, and forgets all sessions.
func (s *Server) Stop() {
	s.mu.Lock()
	server, listener := s.http, s.listener
	s.mu.Unlock()
	// The server closes only a listener that its goroutine has already taken up.
	listener.Close()
	server.Close()
	s.DropSessions()
}

// Restart stops the server if it is running, and starts it on the same port.
func (s *Server) Restart() {
	s.t.Helper()
	s.Stop()
	// Another process's outgoing connection may hold the port for a moment.
	deadline := time.Now().Add(10 * time.Second)
	for {
		listener, err := net.Listen("tcp", s.address)
		if err == nil {
			s.serve(listener)
			return
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("mcptest: %v", err)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// SetGate replaces the gate; nil lets everything through.
func (s *Server) SetGate(g Gate) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.gate = g
}

// Requests returns every request so far, those that a gate handled included.
func (s *Server) Requests() []*Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Calls counts the tools/call requests that arrived, whatever their answer.
func (s *Server) Calls() int {
	calls := 0
	for _, r := range s.Requests() {
		if r.RPC == callMethod {
			calls++
		}
	}
	return calls
}

// SetTools replaces the tool list. A listed tool that is not one of the
// built-in four answers like echo.
func (s *Server) SetTools(tools ...json.RawMessage) { s.service.setTools(tools) }

// Handle replaces the answer to a JSON-RPC method, or adds one.
func (s *Server) Handle(method string, answer func(params json.RawMessage) (result any, err *Error)) {
	s.service.handle(method, answer)
}

// RefusedURL returns a loopback URL at which connections are refused for as
// long as the test runs.
func RefusedURL(t testing.TB) string {
	t.Helper()
	// A port that is merely free could be given to a parallel test's server.
	// The local end of an open connection is taken, and yet nothing listens.
	listener := listen(t)
	t.Cleanup(func() { listener.Close() })
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}}
	conn, err := dialer.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatalf("mcptest: %v", err)
	}
	t.Cleanup(func() { conn.Close() })
	return "http://" + conn.LocalAddr().String() + "/mcp"
}
