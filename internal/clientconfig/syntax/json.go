package syntax

import (
	"cmp"
	"encoding/json"
	"strings"
	"unicode"
	"unicode/utf8"
)

const whyMore = "there is more text after the end of the JSON"

// jsonReader reads JSON with comments and trailing commas. It is written here
// because the libraries recurse without a limit, and because mending a paste
// takes knowing whether a quote or a space is inside a string.
type jsonReader struct {
	src    string // values are slices of it, so they cost no copy
	pos    int
	line   int
	depth  int
	indent int // of the current line
	// unclosed is the line of the first bracket that was closed further left
	// than it was opened: if one is missing in the end, it is likely that one's.
	unclosed int
	pasted   bool // forgive what web pages, word processors and selections do
}

func parseJSON(text []byte, line int) (*Node, error) {
	r := &jsonReader{src: string(text), line: line}
	if err := r.skip(); err != nil {
		return nil, err
	}
	if r.done() {
		return newObject(line), nil
	}
	n, err := r.value()
	if err == nil {
		err = r.skip()
	}
	if err != nil {
		return nil, err
	}
	if !r.done() {
		return nil, r.fail(whyMore)
	}
	return n, nil
}

func (r *jsonReader) done() bool            { return r.pos >= len(r.src) }
func (r *jsonReader) fail(why string) error { return &Error{r.line, why} }

func (r *jsonReader) peek() byte {
	if r.done() {
		return 0
	}
	return r.src[r.pos]
}

// skip passes white space and comments.
func (r *jsonReader) skip() error {
	for !r.done() {
		rest := r.src[r.pos:]
		switch c := rest[0]; {
		case c == ' ' || c == '\t':
			r.pos++
		case c == '\n':
			r.indent = len(rest) - 1 - len(strings.TrimLeft(rest[1:], " \t"))
			r.pos += 1 + r.indent
			r.line++
		case c == '"':
			return nil
		case strings.HasPrefix(rest, "//"), r.pasted && c == '#':
			comment, _, _ := strings.Cut(rest, "\n")
			r.pos += len(comment)
		case strings.HasPrefix(rest, "/*"):
			comment, _, closed := strings.Cut(rest[2:], "*/")
			if !closed {
				return r.fail("a /* comment is not closed")
			}
			r.pos += len(comment) + len("/**/")
			r.line += strings.Count(comment, "\n")
		default:
			size := r.filler(rest)
			if size == 0 {
				return nil
			}
			r.pos += size
		}
	}
	return nil
}

// filler measures an odd space, or the ellipsis that a README puts where
// other entries would be, with any words after it.
func (r *jsonReader) filler(rest string) int {
	if !r.pasted {
		return 0
	}
	c, size := utf8.DecodeRuneInString(rest)
	if isSpace(c) {
		return size
	}
	if c != '…' && !strings.HasPrefix(rest, "...") {
		return 0
	}
	if end := strings.IndexAny(rest, "\n,}]\"“"); end >= 0 {
		return end
	}
	return len(rest)
}

func (r *jsonReader) value() (*Node, error) {
	switch r.peek() {
	case '{':
		return r.collection(newObject(r.line), '}', r.member)
	case '[':
		return r.collection(newArray(r.line), ']', r.item)
	}
	line := r.line
	if r.atQuote() {
		text, err := r.quoted()
		return newScalar(line, text), err
	}
	switch word := r.word(); {
	case word == "null":
		return &Node{Line: line}, nil
	case word == "true", word == "false", isNumber(word):
		return newScalar(line, word), nil
	case word == "" && (r.done() || strings.IndexByte(",}]", r.peek()) >= 0):
		return nil, r.fail("a value is missing")
	case word == "":
		return nil, r.unexpected("a value is not in double quotes")
	}
	return nil, r.fail("a value is not in double quotes")
}

// unexpected names a character that is hard to see, or else gives why.
func (r *jsonReader) unexpected(why string) error {
	if r.pasted {
		return r.fail(why)
	}
	return r.fail(cmp.Or(oddCharacter(r.src[r.pos:]), why))
}

func (r *jsonReader) word() string {
	start := r.pos
	for !r.done() && isWordByte(r.peek()) {
		r.pos++
	}
	return r.src[start:r.pos]
}

func isWordByte(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || strings.IndexByte("_-+.$", c) >= 0
}

// isNumber is JSON's number, with leading zeros allowed: the text is kept as
// written, so nothing depends on its value.
func isNumber(word string) bool {
	word = strings.TrimPrefix(word, "-")
	if word == "" || !unicode.IsDigit(rune(word[0])) {
		return false
	}
	rest := strings.TrimLeft(word, "0123456789")
	return rest == "" || json.Valid([]byte("0"+rest))
}

func (r *jsonReader) collection(n *Node, closer byte, element func(*Node) error) (*Node, error) {
	if r.depth++; r.depth > maxDepth {
		return nil, r.fail(whyDeep)
	}
	r.pos++
	indent := r.indent
	ended := 0 // the line of an element that no comma has followed yet
	for {
		if err := r.skip(); err != nil {
			return nil, err
		}
		switch c := r.peek(); {
		case r.done():
			return nil, &Error{cmp.Or(r.unclosed, n.Line), "a bracket opened here is never closed"}
		case c == closer:
			if r.unclosed == 0 && r.indent < indent {
				r.unclosed = n.Line
			}
			r.pos++
			r.depth--
			return n, nil
		case c == '}' || c == ']':
			return nil, r.fail("a " + string(c) + " stands where a " + string(closer) + " is needed")
		case c == ',' && (ended > 0 || r.pasted):
			r.pos++
			ended = 0
		case c == ',':
			return nil, r.fail("there is a comma too many")
		case ended > 0:
			return nil, r.afterValue(ended)
		default:
			if err := element(n); err != nil {
				return nil, err
			}
			ended = r.line
		}
	}
}

// afterValue blames the line that lacks the comma, which is the one to edit.
func (r *jsonReader) afterValue(ended int) error {
	switch c := r.peek(); {
	case c == ':':
		return r.fail("a colon stands where a comma or a closing bracket is needed")
	case r.line > ended && (r.atQuote() || c == '{' || c == '[' || isWordByte(c)):
		return &Error{ended, "a comma is missing at the end of the line"}
	}
	return r.unexpected("a comma or a closing bracket is missing after a value")
}

func (r *jsonReader) item(list *Node) error {
	n, err := r.value()
	if err == nil {
		list.add(n)
	}
	return err
}

func (r *jsonReader) member(parent *Node) error {
	line := r.line
	name, err := r.name()
	if err != nil {
		return err
	}
	if err := r.skip(); err != nil {
		return err
	}
	n, err := r.value()
	if err != nil {
		return err
	}
	n.Line = line
	parent.set(name, n)
	return nil
}

// name reads a member's name and its colon.
func (r *jsonReader) name() (name string, err error) {
	line := r.line
	switch {
	case r.atQuote():
		name, err = r.quoted()
	case r.pasted && isWordByte(r.peek()):
		name = r.word()
	default:
		err = r.unexpected("a name is not in double quotes")
	}
	if err == nil {
		err = r.skip()
	}
	if err != nil {
		return "", err
	}
	if r.peek() != ':' {
		return "", &Error{line, "a colon is missing after a name"}
	}
	r.pos++
	return name, nil
}

func (r *jsonReader) atQuote() bool {
	if r.peek() == '"' {
		return true
	}
	c, _ := utf8.DecodeRuneInString(r.src[r.pos:])
	return r.pasted && straight(c) != 0
}

func (r *jsonReader) quoted() (string, error) {
	raw, size := cutQuoted(r.src[r.pos:], r.pasted, ",:}]/#")
	if size == 0 {
		return "", r.fail(whyOpenQuote)
	}
	r.pos += size
	if !utf8.ValidString(raw) {
		return "", r.fail(whyLegacy)
	}
	text, ok := unescape(raw)
	if !ok {
		return "", r.fail(whyEscape)
	}
	if r.pasted {
		text = trimInvisible(text)
	}
	return text, nil
}
