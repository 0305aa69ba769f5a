package pager

import (
	"encoding/json"
	"strings"

	"github.com/mcpknock/mcpknock/internal/content"
	"github.com/mcpknock/mcpknock/internal/redact"
)

// jsonRoom is how long a line of JSON may be before its members get lines of
// their own. With margins and a bar it still fits 80 columns.
const jsonRoom = 68

// body adds a server's text, and lays out the JSON in it: all of it, a block
// within it, or the end of a line, as in an event stream.
func (b *builder) body(l line, text string) {
	if isContainer(text) && b.tryJSON(l, "", text) {
		return
	}
	// A stretch that turned out to be no block is not tried again, which keeps
	// text that is full of brackets linear.
	untried := len(text)
	for text != "" {
		one, rest, _ := strings.Cut(text, "\n")
		if open := blockOpening(one); open >= 0 && len(text) <= untried {
			block, after := cutBlock(text, one[open])
			if b.tryJSON(l, one[:open], block[open:]) {
				text = after
				continue
			}
			untried = len(after)
		}
		if open := inlineOpening(one); open < 0 || !b.tryJSON(l, one[:open], one[open:]) {
			b.proseLine(l, cleanLine(one))
		}
		text = rest
	}
}

func isContainer(text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && (text[0] == '{' || text[0] == '[')
}

// blockOpening is the place of a bracket that ends a line, or -1.
func blockOpening(one string) int {
	one = strings.TrimRight(one, " \r")
	if strings.HasSuffix(one, "{") || strings.HasSuffix(one, "[") {
		return len(one) - 1
	}
	return -1
}

// cutBlock cuts after the next line that begins with the closing bracket.
func cutBlock(text string, opening byte) (block, after string) {
	closing := "\n}"
	if opening == '[' {
		closing = "\n]"
	}
	end := strings.Index(text, closing)
	if end < 0 {
		return text, ""
	}
	last, after, _ := strings.Cut(text[end+1:], "\n")
	return text[:end+1+len(last)], after
}

// inlineOpening is where an object, or a list of them, may begin that ends the line.
func inlineOpening(one string) int {
	one = strings.TrimRight(one, " \r")
	switch {
	case strings.HasSuffix(one, "}"):
		return strings.Index(one, `{"`)
	case strings.HasSuffix(one, "}]"):
		return strings.Index(one, `[{"`)
	default:
		return -1
	}
}

// tryJSON adds value after a few words, if it is JSON.
func (b *builder) tryJSON(l line, lead, value string) bool {
	if !json.Valid([]byte(value)) {
		return false
	}
	lead = cleanLine(lead)
	// Words with a quote in them would be coloured as the start of a string.
	if len(lead) > jsonRoom/2 || strings.Contains(lead, `"`) {
		b.proseLine(l, lead)
		lead = ""
	}
	if lead != "" {
		b.spans = append(b.spans, span{b.buffer.Len(), b.buffer.Len() + len(lead), l.ink})
	}
	b.buffer.Grow(len(value))
	indent := l.indent
	l.flags, l.hang = l.flags|isJSON, step
	for depth, laid := range content.JSONLines(value, jsonRoom-len(lead)) {
		l.indent = indent + uint8(step*depth)
		b.add(l, lead+redact.Clean(string(laid)))
		lead = ""
	}
	return true
}

// value adds what should be JSON, and as text if it is not.
func (b *builder) value(l line, raw json.RawMessage) {
	if text := string(raw); !b.tryJSON(l, "", text) {
		b.prose(l, text)
	}
}

// stringEnd finds the end of a JSON string in text, which begins inside it. If
// the string goes on, state says how the text ended.
func stringEnd(text string, escaped bool) (end int, state flags) {
	for i := range len(text) {
		switch {
		case escaped:
			escaped = false
		case text[i] == '\\':
			escaped = true
		case text[i] == '"':
			return i + 1, 0
		}
	}
	if escaped {
		return len(text), inString | inEscape
	}
	return len(text), inString
}

// lexJSON tells mark the ink of each stretch of a piece, and returns the flags
// of the next piece.
func lexJSON(f flags, text string, mark func(start, end int, i ink)) flags {
	state := f & (inString | inEscape)
	for at := 0; at < len(text); {
		start, colour := at, jsonLiteral
		switch c := text[at]; {
		case state != 0 || c == '"':
			if state == 0 {
				at++
			}
			var length int
			length, state = stringEnd(text[at:], state&inEscape != 0)
			if at, colour = at+length, jsonString; strings.HasPrefix(text[at:], ":") {
				colour = jsonKey
			}
		case strings.IndexByte("{}[]:, ", c) >= 0:
			at, colour = at+1, muted
		default:
			at++
		}
		mark(start, at, colour)
	}
	return f&^(inString|inEscape) | state
}

func flagsAfter(f flags, piece string) flags { return lexJSON(f, piece, func(int, int, ink) {}) }
