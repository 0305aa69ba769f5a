package store

import (
	"bytes"
	"encoding/json"
	"math"
	"strings"
	"time"

	"github.com/mcpknock/mcpknock/internal/fault"
)

// Entry is one finished call. Its text must already be masked.
type Entry struct {
	Time       time.Time `json:"time"`
	Server     string    `json:"server"`
	ServerID   string    `json:"server_id,omitempty"`
	Method     string    `json:"method,omitempty"`
	Tool       string    `json:"tool"`
	Class      string    `json:"class"`
	Cause      string    `json:"cause,omitempty"`
	HTTPStatus int       `json:"http_status,omitempty"`
	MS         float64   `json:"ms"`
	// Blocked is true if the breaker did not send the call.
	Blocked bool   `json:"blocked"`
	Summary string `json:"summary,omitempty"`
	// Text is what the server said when it rejected the call.
	Text   string `json:"text,omitempty"`
	Client string `json:"client,omitempty"`

	// Params, Wire and Stderr are kept for a failure only. Params are kept whole
	// or not at all, since a replay must not send something else; Wire keeps its
	// shape and loses the ends of long strings.
	Params json.RawMessage `json:"params,omitempty"`
	Wire   json.RawMessage `json:"wire,omitempty"`
	Stderr string          `json:"stderr,omitempty"`
	// Truncated is set by the store if Params or Wire did not fit.
	Truncated bool `json:"truncated,omitempty"`
}

// The most bytes that each part of an entry may have.
const (
	labelCap  = 256
	textCap   = 1 << 10
	stderrCap = 4 << 10
	paramsCap = 8 << 10
	wireCap   = 16 << 10
)

// line is the entry as the journal keeps it.
func (e Entry) line() []byte {
	if e.Time.IsZero() || e.Time.Year() < 0 || e.Time.Year() > 9999 {
		e.Time = time.Now()
	}
	if math.IsNaN(e.MS) || math.IsInf(e.MS, 0) {
		e.MS = 0
	}
	if e.Class == string(fault.OK) {
		e.Params, e.Wire, e.Stderr = nil, nil, ""
	}
	for _, label := range []*string{&e.Server, &e.ServerID, &e.Method, &e.Class, &e.Cause, &e.Client} {
		*label = head(*label, labelCap)
	}
	e.Tool, e.Summary, e.Text = head(e.Tool, textCap), head(e.Summary, textCap), head(e.Text, textCap)
	e.Stderr = tail(e.Stderr, stderrCap)
	if !fits(e.Params, paramsCap) {
		e.Params, e.Truncated = nil, true
	}
	if !fits(e.Wire, wireCap) {
		e.Wire, e.Truncated = shrink(e.Wire), true
	}
	return append(marshal(e), '\n')
}

func fits(raw json.RawMessage, limit int) bool {
	return len(raw) == 0 || len(raw) <= limit && json.Valid(raw)
}

func head(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit], "") + "…"
}

func tail(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return "…" + strings.ToValidUTF8(s[len(s)-limit:], "")
}

// shrink shortens the strings and lists in wire until it fits, or gives nil.
func shrink(wire json.RawMessage) json.RawMessage {
	decoder := json.NewDecoder(bytes.NewReader(wire))
	decoder.UseNumber()
	var tree any
	if decoder.Decode(&tree) != nil {
		return nil
	}
	for limit := wireCap / 2; limit >= 64; limit /= 2 {
		tree = shorten(tree, limit)
		if short := marshal(tree); len(short) <= wireCap {
			return short
		}
	}
	return nil
}

func shorten(node any, limit int) any {
	switch node := node.(type) {
	case string:
		return head(node, limit)
	case []any:
		node = node[max(0, len(node)-limit/16):] // the last exchange is the one that failed
		for i := range node {
			node[i] = shorten(node[i], limit)
		}
		return node
	case map[string]any:
		for name := range node {
			node[name] = shorten(node[name], limit)
		}
	}
	return node
}

// parseEntry refuses a line that a killed writer tore.
func parseEntry(line []byte) (e Entry, ok bool) {
	err := json.Unmarshal(line, &e)
	return e, err == nil && !e.Time.IsZero()
}
