package syntax

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

const whyTab = "a tab is used to indent, which YAML does not allow"

var yamlReasons = []rewording{
	{"unknown anchor", "an alias names no anchor (put a value that starts with * in quotes)"},
	{"max depth", whyDeep},
	{"tab character", whyTab},
	{"end of stream", whyOpenQuote},
	{"document indicator", whyOpenQuote},
	{"escape", whyEscape},
	{"hexdecimal", whyEscape},
	{"UTF-8", whyLegacy},
	{"Unicode", whyLegacy},
	{"control characters", whyControl},
	{"',' or ']'", "a comma or a closing ] is missing"},
	{"',' or '}'", "a comma or a closing } is missing"},
	{"expected ':'", "a colon and a space are missing after a name"},
	{"mapping values", "the indentation is wrong, or a value with a colon in it needs quotes"},
	{"expected key", "the indentation does not match the lines above, or text follows a closing quote"},
	{"'-' indicator", "the indentation does not match the list above"},
	{"sequence entries", "a list item must start on a line of its own"},
	{"cannot start any token", "a value that starts with @, ` or % needs quotes"},
	{"node content", "a value is missing"},
}

// lineFeeder hands out a line at a time, so that how much was read tells how
// far the parser came.
type lineFeeder struct {
	text []byte
	read int
}

func (f *lineFeeder) Read(p []byte) (int, error) {
	rest := f.text[f.read:]
	if len(rest) == 0 {
		return 0, io.EOF
	}
	rest = rest[:min(len(rest), len(p))]
	if end := bytes.IndexByte(rest, '\n'); end >= 0 {
		rest = rest[:end+1]
	}
	f.read += len(rest)
	return copy(p, rest), nil
}

// yamlProblem is the library's message, taken apart.
type yamlProblem struct {
	line int
	what string
}

func problemOf(err error) (p yamlProblem) {
	p.what = strings.TrimPrefix(err.Error(), "yaml: ")
	if _, err := fmt.Sscanf(p.what, "line %d:", &p.line); err == nil {
		_, p.what, _ = strings.Cut(p.what, ": ")
	}
	return p
}

func firstProblem(text []byte) yamlProblem {
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		if err := decoder.Decode(&yaml.Node{}); err != nil {
			return problemOf(err)
		}
	}
}

// searchBudget is how many bytes may be parsed again to find an error's line,
// beyond three more passes.
const searchBudget = 1 << 20

// explainYAML finds the line at fault. The library names the line where the
// enclosing block began, or none, and has read a little past the fault: so
// lines are taken off the end of what it read for as long as it still fails.
func explainYAML(text []byte, read, first int, err error) error {
	problem := problemOf(err)
	why := reword(problem.what, yamlReasons, "it is not valid YAML")
	if why == whyLegacy || why == whyControl {
		if at := bytes.IndexFunc(text, isUnprintable); at >= 0 {
			return &Error{first + bytes.Count(text[:at], []byte("\n")), why}
		}
	}
	start := lastContentLine(text[:read])
	for tries := 3 + searchBudget/(read+1); tries > 0 && start > 0 && why != whyDeep && why != whyOpenQuote; tries-- {
		shorter := firstProblem(text[:start])
		if strings.Contains(shorter.what, "end of stream") {
			// A quote that was left open ran on to the next one.
			why, read = whyOpenQuote, start
		}
		if shorter.what != problem.what {
			break
		}
		start = lastContentLine(text[:start])
	}
	line := 1 + bytes.Count(text[:start], []byte("\n"))
	if why == whyOpenQuote {
		line = quoteLine(text[:read])
	} else if bytes.HasPrefix(bytes.TrimLeft(text[start:], " "), []byte("\t")) {
		why = whyTab
	}
	return &Error{first + line - 1, why}
}

// quoteLine is where the quote that text leaves open began. The library knows,
// except on the first line, so the text is moved down by one.
func quoteLine(text []byte) int {
	return max(1, firstProblem(append([]byte("\n"), text...)).line-1)
}

// lastContentLine is the offset of the last line that is neither blank nor a
// comment.
func lastContentLine(text []byte) int {
	for {
		text = bytes.TrimRight(text, " \t\n")
		start := bytes.LastIndexByte(text, '\n') + 1
		line := bytes.TrimLeft(text[start:], " ")
		if start == 0 || line[0] != '#' {
			return start
		}
		text = text[:start]
	}
}

func isUnprintable(c rune) bool {
	return c < ' ' && c != '\t' && c != '\n' || c >= 0x7F && c < 0xA0 || c == '\uFFFD'
}
