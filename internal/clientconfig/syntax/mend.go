package syntax

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"
)

func parsePastedTOML(text []byte, line int) (*Node, error) { return parseTOML(mend(text, TOML), line) }

func parsePastedYAML(text []byte, line int) (*Node, error) {
	text = mend(text, YAML)
	n, err := parseYAML(text, line)
	// Tabs are replaced only if they must be: in a block of text they are text.
	if bad := new(Error); errors.As(err, &bad) && bad.Why == whyTab {
		return parseTabbedYAML(text, line, err)
	}
	return n, err
}

// mender undoes what copying does to TOML and YAML. It follows their strings,
// whose insides it leaves alone, and every line keeps its number.
type mender struct {
	kind  Kind
	out   []byte
	until string // what closes a string that runs over several lines
	flow  int    // how many of YAML's brackets are open
	block int    // lines indented further than this are a YAML block of text; -1 if none
}

func mend(text []byte, k Kind) []byte {
	text = dedent(text)
	if isASCII(text) && !bytes.Contains(text, []byte("...")) {
		return text
	}
	m := mender{kind: k, out: make([]byte, 0, len(text)), block: -1}
	for rest := string(text); rest != ""; {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		m.line(line, rest)
		m.out = append(m.out, '\n')
	}
	return m.out
}

func isASCII(text []byte) bool {
	for _, b := range text {
		if b >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

func isEllipsis(s string) bool {
	s = strings.TrimSuffix(strings.TrimPrefix(s, "- "), ",")
	return s == "..." || s == "…"
}

func (m *mender) line(line, following string) {
	if m.until != "" {
		m.content(m.continued(line), 0)
		return
	}
	body := strings.TrimLeftFunc(line, isSpace)
	start := len(m.out)
	for _, c := range line[:len(line)-len(body)] {
		m.plain(c)
	}
	indent := len(m.out) - start
	if m.block >= 0 && (body == "" || indent > m.block) {
		m.out = append(m.out, body...)
		return
	}
	m.block = -1
	switch {
	case !isEllipsis(strings.TrimRightFunc(body, isSpace)):
		m.content(body, indent)
	case m.kind == YAML && line == "..." && m.flow == 0 && startsBare(following) && following[0] != '-':
		m.out = append(m.out, "---"...) // here the dots do end a document
	}
}

// plain writes a character that is outside any string.
func (m *mender) plain(c rune) {
	switch {
	case isInvisible(c):
	case c != '\t' && isSpace(c):
		m.out = append(m.out, ' ')
	default:
		m.out = utf8.AppendRune(m.out, c)
	}
}

func (m *mender) content(s string, indent int) {
	starts, spaced := true, true // a key or a value may start here; a space came last
	for s != "" {
		c, size := utf8.DecodeRuneInString(s)
		switch {
		case c == '#' && (spaced || m.kind == TOML):
			return // a comment may be in a legacy code page, which parsers refuse
		case isSpace(c):
			m.plain(c)
			spaced = spaced || !isInvisible(c)
			s = s[size:]
			continue
		case straight(c) != 0 && (starts || m.kind == TOML):
			s, starts, spaced = m.quoted(s), false, false
			continue
		case c == '\\' && m.kind == TOML:
			size = len(s) // past mending, and each escaped quote would cost a scan of the line
		case m.kind == YAML:
			if starts && (c == '&' || c == '!') { // an anchor or a tag, before the value
				size = len(s) - len(strings.TrimLeftFunc(s, func(c rune) bool { return !isSpace(c) && c != ',' && c != ']' }))
			} else {
				starts = m.punctuation(c, s[size:], starts, indent)
			}
		}
		m.out = append(m.out, s[:size]...)
		s, spaced = s[size:], false
	}
}

// punctuation follows YAML's structure, and reports whether a key or a value
// may start after c. Elsewhere a quote is part of the text.
func (m *mender) punctuation(c rune, rest string, starts bool, indent int) bool {
	next, _ := utf8.DecodeRuneInString(rest)
	apart := rest == "" || isSpace(next)
	switch {
	case c == ':':
		return apart || m.flow > 0 && straight(next) != 0
	case c == '-':
		return starts && apart
	case c == ',':
		return m.flow > 0
	case starts && (c == '[' || c == '{'):
		m.flow++
		return true
	case m.flow > 0 && (c == ']' || c == '}'):
		m.flow--
	case starts && m.flow == 0 && (c == '|' || c == '>'):
		m.block = indent
	}
	return false
}

// quoted writes the string that s starts with, and gives what follows it.
func (m *mender) quoted(s string) string {
	open, _ := utf8.DecodeRuneInString(s)
	quote := string(straight(open))
	if triple := quote + quote + quote; m.kind == TOML && strings.HasPrefix(s, triple) {
		m.out, m.until = append(m.out, triple...), triple
		return m.continued(s[len(triple):])
	}
	if !isCurly(open) && closingQuote(s[1:], quote) >= 0 {
		m.out, m.until = append(m.out, quote...), quote
		return m.continued(strings.TrimLeftFunc(s[1:], isInvisible))
	}
	inside, size := cutQuoted(s, true, ",:=.]}#")
	if size == 0 {
		if m.kind == YAML && !isCurly(open) {
			m.until = quote
		}
		m.out = append(m.out, s...)
		return ""
	}
	if quote == "'" && m.kind == YAML {
		inside = strings.ReplaceAll(inside, "'", "''")
	} else if quote == `"` && strings.Contains(inside, `\`) {
		inside = strings.NewReplacer(`\\`, `\\`, `\“`, `\"`, `\”`, `\"`).Replace(inside)
	}
	m.out = append(m.out, quote+trimInvisible(inside)+quote...)
	return s[size:]
}

// continued copies an open string up to its end, or to the line's.
func (m *mender) continued(s string) string {
	end := closingQuote(s, m.until)
	if end < 0 {
		m.out = append(m.out, s...)
		return ""
	}
	m.out = append(append(m.out, strings.TrimRightFunc(s[:end], isInvisible)...), m.until...)
	s = s[end+len(m.until):]
	// YAML doubles a single quote to escape it, which reads as a second string.
	m.until = ""
	for m.kind == YAML && strings.HasPrefix(s, "'") {
		if end = closingQuote(s[1:], "'"); end < 0 {
			m.out, m.until = append(m.out, s...), "'"
			return ""
		}
		m.out, s = append(m.out, s[:end+2]...), s[end+2:]
	}
	return s
}

func closingQuote(s, quote string) int {
	for i := 0; i < len(s); i++ {
		if s[i] == '\\' && quote[0] == '"' {
			i++
		} else if strings.HasPrefix(s[i:], quote) {
			return i
		}
	}
	return -1
}
