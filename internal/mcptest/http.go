package mcptest

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

const (
	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"
	eventStream   = "text/event-stream"
	messagesPath  = "/messages" // where an HTTP+SSE client is told to POST
)

type session struct {
	ctx    context.Context // done when the session is
	end    context.CancelFunc
	events chan []byte // to the stream of an HTTP+SSE session
}

func (s *Server) openSession() (string, *session) {
	id, opened := rand.Text(), &session{events: make(chan []byte)}
	opened.ctx, opened.end = context.WithCancel(context.Background())
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sessions[id] = opened
	return id, opened
}

// findSession answers the request itself when it returns nil.
func (s *Server) findSession(w http.ResponseWriter, id string) *session {
	s.mu.Lock()
	found := s.sessions[id]
	s.mu.Unlock()
	switch {
	case id == "":
		refuse(w, http.StatusBadRequest, nil, &Error{Code: -32000, Message: "No session: initialize first"})
	case found == nil || found.ctx.Err() != nil:
		refuse(w, http.StatusNotFound, nil, &Error{Code: -32001, Message: "No such session"})
	default:
		return found
	}
	return nil
}

// DropSessions forgets every session, as a redeployed server does: their
// streams end and their requests get 404.
func (s *Server) DropSessions() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, open := range s.sessions {
		open.end()
	}
	clear(s.sessions)
}

func (s *Server) receive(w http.ResponseWriter, raw *http.Request) {
	body, err := io.ReadAll(raw.Body)
	if err != nil {
		return
	}
	raw.Body = io.NopCloser(bytes.NewReader(body))
	m, parsed := parse(body)
	r := &Request{Request: raw, Body: body, RPC: m.Method, ID: m.ID, Params: m.Params}
	if m.Method == callMethod {
		r.Tool = m.params().Name
	}
	s.mu.Lock()
	s.requests = append(s.requests, r)
	gate := s.gate
	s.mu.Unlock()

	switch {
	case gate != nil && gate(w, r):
	case raw.URL.Path != s.config.Path && (!s.config.SSE || raw.URL.Path != messagesPath):
		http.NotFound(w, raw)
	case raw.Method == http.MethodPost && !parsed:
		refuse(w, http.StatusBadRequest, nil, &Error{Code: codeParse, Message: "Parse error"})
	case s.config.SSE:
		s.serveSSE(w, raw, m)
	case raw.Method == http.MethodDelete && !s.service.modern():
		if open := s.findSession(w, raw.Header.Get(sessionHeader)); open != nil {
			open.end()
		}
	case raw.Method != http.MethodPost:
		w.WriteHeader(http.StatusMethodNotAllowed)
	case !acceptsBoth(raw):
		refuse(w, http.StatusNotAcceptable, m.ID, &Error{Code: -32000, Message: "Accept both JSON and event streams"})
	case s.service.modern():
		s.serveModern(w, raw, m)
	default:
		s.serveSession(w, raw, m)
	}
}

func acceptsBoth(r *http.Request) bool {
	accept := strings.Join(r.Header.Values("Accept"), ",")
	return strings.Contains(accept, "application/json") && strings.Contains(accept, eventStream)
}

// serveSession is streamable HTTP before 2026-07-28.
func (s *Server) serveSession(w http.ResponseWriter, r *http.Request, m message) {
	if m.Method == "initialize" {
		id, _ := s.openSession()
		w.Header().Set(sessionHeader, id)
	} else if s.findSession(w, r.Header.Get(sessionHeader)) == nil {
		return
	} else if v := r.Header.Get(versionHeader); v != s.config.Version && s.config.Version >= versionHeaderSince {
		refuse(w, http.StatusBadRequest, nil, &Error{Code: -32000, Message: "Not the negotiated version: " + v})
		return
	}
	s.respond(w, r, m)
}

// serveModern is streamable HTTP from 2026-07-28: no session, and headers that
// must mirror the body.
func (s *Server) serveModern(w http.ResponseWriter, r *http.Request, m message) {
	if m.isRequest() {
		problem := s.service.checkVersion(m)
		if problem == nil {
			problem = checkHeaders(r.Header, m)
		}
		if problem != nil {
			refuse(w, http.StatusBadRequest, m.ID, problem)
			return
		}
		if s.service.handler(m.Method) == nil {
			refuse(w, http.StatusNotFound, m.ID, methodNotFound())
			return
		}
	}
	s.respond(w, r, m)
}

func checkHeaders(h http.Header, m message) *Error {
	p := m.params()
	want := map[string]string{versionHeader: p.Meta.Version, "Mcp-Method": m.Method}
	switch m.Method {
	case callMethod, "prompts/get":
		want["Mcp-Name"] = p.Name
	case "resources/read":
		want["Mcp-Name"] = p.URI
	}
	for name, value := range want {
		if decodeHeader(h.Get(name)) != value {
			return &Error{Code: codeHeaderMismatch, Message: name + " does not match the body"}
		}
	}
	return nil
}

func decodeHeader(value string) string {
	inner, opens := strings.CutPrefix(value, "=?base64?")
	inner, closes := strings.CutSuffix(inner, "?=")
	if decoded, err := base64.StdEncoding.DecodeString(inner); opens && closes && err == nil {
		return string(decoded)
	}
	return value
}

func (s *Server) respond(w http.ResponseWriter, r *http.Request, m message) {
	switch {
	case !m.isRequest():
		w.WriteHeader(http.StatusAccepted)
	case s.config.Streaming:
		startStream(w)
		send := func(data []byte) { writeEvent(w, "message", data) }
		send(s.service.answer(r.Context(), m, send))
	default:
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(s.service.answer(r.Context(), m, func([]byte) {}))
	}
}

// serveSSE is the HTTP+SSE transport of 2024-11-05.
func (s *Server) serveSSE(w http.ResponseWriter, r *http.Request, m message) {
	switch {
	case r.Method == http.MethodGet && r.URL.Path == s.config.Path:
		s.streamSession(w, r)
	case r.Method == http.MethodPost && r.URL.Path == messagesPath:
		open := s.findSession(w, r.URL.Query().Get("sessionId"))
		if open == nil {
			return
		}
		w.WriteHeader(http.StatusAccepted)
		if m.isRequest() {
			go func() { open.send(s.service.answer(open.ctx, m, open.send)) }()
		}
	default:
		w.WriteHeader(http.StatusMethodNotAllowed)
	}
}

func (s *Server) streamSession(w http.ResponseWriter, r *http.Request) {
	id, open := s.openSession()
	defer open.end()
	startStream(w)
	writeEvent(w, "endpoint", []byte(messagesPath+"?sessionId="+id))
	for {
		select {
		case data := <-open.events:
			writeEvent(w, "message", data)
		case <-open.ctx.Done():
			return
		case <-r.Context().Done():
			return
		}
	}
}

func (s *session) send(data []byte) {
	select {
	case s.events <- data:
	case <-s.ctx.Done():
	}
}

func startStream(w http.ResponseWriter) {
	w.Header().Set("Content-Type", eventStream)
	_ = http.NewResponseController(w).Flush()
}

func writeEvent(w http.ResponseWriter, name string, data []byte) {
	fmt.Fprintf(w, "event: %s\ndata: %s\n\n", name, data)
	_ = http.NewResponseController(w).Flush()
}

func refuse(w http.ResponseWriter, status int, id json.RawMessage, problem *Error) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(errorReply(id, problem))
}
