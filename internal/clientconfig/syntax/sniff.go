package syntax

import (
	"bytes"
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"
)

type parser func(text []byte, line int) (*Node, error)

// A guess is what a text's first line says about its syntax.
type guess struct {
	parsers []parser // tried in order; the first one's error is the one to show
	sure    bool     // if none can read it, it is a broken config, not other text
}

// Sniff reads a block in whichever syntax it is written in, and forgives what
// copying does: a fragment with no outer braces or with stray closing ones,
// curly quotes, odd spaces, indentation, a caption, and "..." for what is left
// out. Lines count from the input. The error is an *Error for a broken config,
// and ErrNotConfig for anything else, such as a URL, a command or prose.
func Sniff(b Block) (*Node, error) {
	b = skipComments(Block{plainLines(b.Text), max(b.Line, 1)})
	n, err := guessSyntax(b.Text).read(b)
	if errors.Is(err, ErrNotConfig) {
		if rest, ok := skipCaption(b); ok {
			if n, err := guessSyntax(rest.Text).read(rest); err == nil {
				return n, nil
			}
		}
	}
	return n, err
}

func (g guess) read(b Block) (*Node, error) {
	failure := ErrNotConfig
	for i, parse := range g.parsers {
		n, err := parse(b.Text, b.Line)
		var bad *Error
		switch {
		case err == nil && (n.IsObject() || n.IsArray() && (g.sure || holdsObject(n))):
			return n, nil
		case !errors.As(err, &bad):
		case bad.Why == whyDeep || bad.Why == whyAliases:
			return nil, err
		case g.sure && i == 0:
			failure = err
		}
	}
	return nil, failure
}

func holdsObject(list *Node) bool { return len(list.Items()) > 0 && list.Items()[0].IsObject() }

// skipComments drops the lines before the first that says anything. They are
// often a file's name, in a comment of whichever syntax came to hand.
func skipComments(b Block) Block {
	for len(b.Text) > 0 {
		line, rest, _ := bytes.Cut(b.Text, []byte("\n"))
		line = bytes.TrimFunc(line, isSpace)
		switch {
		case bytes.HasPrefix(line, []byte("/*")):
			_, after, closed := bytes.Cut(b.Text[bytes.Index(b.Text, []byte("/*"))+2:], []byte("*/"))
			if closed {
				b.Line += bytes.Count(b.Text[:len(b.Text)-len(after)], []byte("\n"))
				b.Text = after
			}
			if end := bytes.TrimLeft(after, " \t"); !closed || !bytes.HasPrefix(end, []byte("\n")) {
				return b
			}
		case len(line) == 0, line[0] == '#', bytes.HasPrefix(line, []byte("//")), bytes.HasPrefix(line, []byte("%YAML")),
			string(line) == "---", isEllipsis(string(line[:min(len(line), 8)])):
			b = Block{rest, b.Line + 1}
		default:
			return b
		}
	}
	return b
}

// skipCaption finds JSON or TOML under a few lines of prose.
func skipCaption(b Block) (Block, bool) {
	const longestCaption = 10
	for range longestCaption {
		_, rest, _ := bytes.Cut(b.Text, []byte("\n"))
		b = Block{rest, b.Line + 1}
		if line := firstLine(rest); strings.HasPrefix(line, "{") || isHeader(line) {
			return b, true
		}
	}
	return b, false
}

// firstLine gives as much of the first line as a guess needs, with plain
// spaces and quotes.
func firstLine(text []byte) string {
	const enough = 1024
	line, _, _ := bytes.Cut(text, []byte("\n"))
	line = bytes.TrimFunc(line, isSpace)
	return strings.Map(func(c rune) rune {
		switch {
		case isInvisible(c):
			return -1
		case isSpace(c):
			return ' '
		case isCurly(c):
			return straight(c)
		}
		return c
	}, string(line[:min(len(line), enough)]))
}

func guessSyntax(text []byte) guess {
	line := firstLine(text)
	several := bytes.Contains(bytes.TrimFunc(text, isSpace), []byte("\n"))
	json, toml, yaml := parsePastedJSON, parsePastedTOML, parsePastedYAML
	switch {
	case line == "":
		return guess{}
	case isHeader(line) && (several || !strings.HasPrefix(line, `["`)):
		return guess{[]parser{toml}, true}
	case line[0] == '{':
		// YAML would also take JSON with some mistakes in it, and misread them.
		if inside := firstLine(bytes.TrimLeftFunc(bytes.TrimLeftFunc(text, isSpace)[1:], isSpace)); startsBare(inside) {
			return guess{[]parser{json, yaml}, true}
		}
		return guess{[]parser{json}, true}
	case line[0] == '[':
		inside := strings.TrimLeft(line, "[ ")
		if startsBare(inside) && several && !strings.Contains(line, "]") {
			return guess{[]parser{toml}, true}
		}
		return guess{[]parser{json}, inside == "" || strings.IndexByte(`{"]`, inside[0]) >= 0}
	case strings.IndexByte("}],", line[0]) >= 0, strings.HasPrefix(line, "/*"):
		return guess{[]parser{json}, several || line[0] == '/'}
	}
	return guessByKey(line, several)
}

func guessByKey(line string, several bool) guess {
	json, toml, yaml := parsePastedJSON, parsePastedTOML, parsePastedYAML
	item, listed := strings.CutPrefix(line, "- ")
	after, keyed := cutKey(strings.TrimSpace(item))
	value, colon := strings.CutPrefix(after, ":")
	quoted := line[0] == '"' || line[0] == '\''
	switch {
	case keyed && !listed && strings.HasPrefix(after, "="):
		// With no spaces it may be a variable before a command.
		return guess{[]parser{toml}, strings.HasPrefix(after, "= ")}
	case !keyed && !listed && strings.IndexByte("&!?<", line[0]) >= 0:
		return guess{[]parser{yaml}, false}
	case !keyed || !colon:
		// YAML would take a command for a name, up to the colon in a header.
		if name, _, _ := strings.Cut(item, ":"); !listed && (strings.ContainsAny(name, `"'`) || strings.Contains(name, " -")) {
			return guess{}
		}
		return guess{[]parser{yaml}, false}
	case strings.HasPrefix(strings.TrimSpace(value), "{") && quoted:
		return guess{[]parser{json}, true}
	case quoted && value != "", !listed && strings.TrimSpace(value) == "{":
		return guess{[]parser{json, yaml}, true}
	case quoted:
		return guess{[]parser{yaml, json}, true}
	case value == "" || value[0] == ' ':
		return guess{[]parser{yaml}, several}
	}
	return guess{[]parser{yaml}, false}
}

func isKeyRune(c rune) bool {
	return unicode.IsLetter(c) || unicode.IsDigit(c) || c == '_' || c == '-' || c == '$'
}

func startsBare(s string) bool {
	c, _ := utf8.DecodeRuneInString(s)
	return isKeyRune(c)
}

// cutKey gives what follows the bare, quoted or dotted key that s starts with.
func cutKey(s string) (after string, ok bool) {
	for {
		size := len(s) - len(strings.TrimLeftFunc(s, isKeyRune))
		if strings.HasPrefix(s, `"`) || strings.HasPrefix(s, "'") {
			_, size = cutQuoted(s, false, "")
		}
		if size == 0 {
			return "", false
		}
		rest, dotted := strings.CutPrefix(strings.TrimSpace(s[size:]), ".")
		if !dotted {
			return rest, true
		}
		s = strings.TrimSpace(rest)
	}
}

// isHeader reports whether line is a TOML table's header.
func isHeader(line string) bool {
	inside := strings.TrimLeft(line, "[")
	after, ok := cutKey(strings.TrimSpace(inside))
	end := strings.TrimSpace(strings.TrimLeft(after, "]"))
	brackets := len(line) - len(inside)
	return ok && (brackets == 1 || brackets == 2) && strings.HasPrefix(after, "]") && (end == "" || end[0] == '#')
}
