package redact

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Masker hides known secrets. A nil Masker masks nothing. It is safe for
// concurrent use.
type Masker struct {
	mu      sync.RWMutex
	needles []needle
}

// New is a Masker for the secrets.
func New(secrets ...string) *Masker {
	m := &Masker{}
	m.Add(secrets...)
	return m
}

// Add teaches m more secrets.
func (m *Masker) Add(secrets ...string) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, secret := range secrets {
		for _, n := range needlesOf(strings.TrimSpace(secret)) {
			same := func(have needle) bool { return have.text == n.text && have.wholeWord == n.wholeWord }
			if !slices.ContainsFunc(m.needles, same) {
				m.needles = append(m.needles, n)
			}
		}
	}
}

func (m *Masker) known() []needle {
	if m == nil {
		return nil
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.needles
}

// String masks each secret in s, also where it is escaped for a URL, JSON or
// HTML, or encoded in base64. A short secret is masked only as a whole word.
func (m *Masker) String(s string) string { return maskText(s, m.known()) }

func maskText(s string, needles []needle) string {
	var found []span
	for _, n := range needles {
		found = n.find(s, found)
	}
	return replaceSpans(s, found, Hide)
}

// JSON masks inside the strings of raw and keeps every other byte. With
// nothing to mask it returns raw itself.
func (m *Masker) JSON(raw []byte) []byte {
	needles := candidates(raw, m.known())
	if len(needles) == 0 {
		return raw
	}
	var out []byte
	done := 0
	for at := nextString(raw, 0); at.start < at.end; at = nextString(raw, at.end) {
		if masked := maskLiteral(raw[at.start:at.end], needles); masked != nil {
			out = append(append(out, raw[done:at.start]...), masked...)
			done = at.end
		}
	}
	if out == nil {
		return raw
	}
	return append(out, raw[done:]...)
}

// candidates are the needles that raw may hold.
func candidates(raw []byte, needles []needle) []needle {
	if len(needles) == 0 || escapesAlphanumerics(raw) {
		return needles
	}
	var present []needle
	for _, n := range needles {
		if bytes.Contains(raw, []byte(n.anchor)) {
			present = append(present, n)
		}
	}
	return present
}

// escapesAlphanumerics reports whether raw spells a letter or digit as \u00XX,
// which JSON allows and which would hide an anchor.
func escapesAlphanumerics(raw []byte) bool {
	for {
		_, rest, found := bytes.Cut(raw, []byte(`\u00`))
		if !found || len(rest) < 2 {
			return false
		}
		if code, err := strconv.ParseUint(string(rest[:2]), 16, 8); err == nil && alphanumeric(rune(code)) {
			return true
		}
		raw = rest
	}
}

// nextString is the next string literal, with its quotes. One that was cut
// short runs to the end.
func nextString(raw []byte, from int) span {
	open := bytes.IndexByte(raw[from:], '"')
	if open < 0 {
		return span{}
	}
	for i := from + open + 1; i < len(raw); i++ {
		switch raw[i] {
		case '\\':
			i++
		case '"':
			return span{from + open, i + 1}
		}
	}
	return span{from + open, len(raw)}
}

// maskLiteral is nil if the literal holds no secret.
func maskLiteral(literal []byte, needles []needle) []byte {
	var text string
	valid := json.Unmarshal(literal, &text) == nil
	if !valid {
		text = string(literal)
	}
	masked := maskText(text, needles)
	switch {
	case masked == text:
		return nil
	case !valid:
		return []byte(masked)
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(masked) // a string always encodes
	return bytes.TrimSpace(out.Bytes())
}
