package install

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mcpknock/mcpknock/internal/clientconfig/syntax"
	"github.com/mcpknock/mcpknock/internal/redact"
)

const (
	contextLines = 3
	// A line longer than longLine, such as a whole file of JSON, is cut to
	// margin bytes on each side of the change.
	longLine, margin = 400, 40
)

var (
	wordPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL\pN_+-]+`) })
	prose       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(#|//|/?\*)+( \pL\p{Ll}{0,11}[,.]?)*( \*/)?$`) })
)

// maskedDiff shows a word only if the parsed file vouches for it. So a secret
// stays hidden even in a comment, or where it is escaped or folded.
func maskedDiff(file string, before, after document) string {
	head, lines := diffLines(before.text, after.text)
	c := censor{judged: map[judgement]bool{}, shown: map[string]bool{}, safe: map[string]bool{"null": true, "-": true, "---": true}}
	for _, word := range wordPattern().FindAllString(strings.Join(lines, "\n"), -1) {
		c.shown[word], c.shown[word[1:]] = true, true // the first may be the diff's sign
	}
	c.walk(before.root, "", false)
	c.walk(after.root, "", false)
	known := redact.New(c.secrets...)
	for i, line := range lines {
		if !head[i] {
			lines[i] = line[:1] + c.mask(known.String(line[1:]))
		}
	}
	file = redact.Line(file, 0)
	return redact.Clean("--- " + file + "\n+++ " + file + "\n" + strings.Join(lines, "\n") + "\n")
}

// diffLines are those of a unified diff; head marks the ones that start a hunk.
func diffLines(before, after string) (head map[int]bool, lines []string) {
	unified, _ := udiff.ToUnified("", "", before, udiff.Lines(before, after), contextLines) // its own edits always apply
	prefix, suffix := difference(before, after)
	head = map[int]bool{}
	for line := range strings.Lines(unified[max(strings.Index(unified, "@@"), 0):]) {
		line = strings.TrimRight(line, "\r\n")
		switch {
		case line == "" || line[0] == '\\':
			continue
		case line[0] == '@':
			head[len(lines)] = true
		case len(line) <= longLine:
		case line[0] == ' ':
			line = line[:longLine] + "…"
		case line[0] == '-':
			line = "-" + around(line[1:], before, prefix, suffix)
		default:
			line = "+" + around(line[1:], after, prefix, suffix)
		}
		lines = append(lines, line)
	}
	return head, lines
}

// around is the changed part of a line, if the whole change is within that line.
func around(line, text string, prefix, suffix int) string {
	start := lineStart(text, prefix)
	from, to := prefix-start, len(text)-suffix-start
	if to > len(line) || !strings.HasPrefix(text[start:], line) {
		return line
	}
	if to+margin < len(line) {
		line = line[:to+margin] + "…"
	}
	if from > margin {
		line = "…" + line[from-margin:]
	}
	return line
}

// A censor learns which of the shown words are safe.
type censor struct {
	shown, safe map[string]bool
	secrets     []string
	// judged spares a large file's repeated values the search for secrets.
	judged map[judgement]bool
}

type judgement struct {
	text, key string
	header    bool
}

func (c *censor) hide(secret string) string {
	c.secrets = append(c.secrets, secret)
	return " "
}

func (c *censor) vouch(text string) {
	for word := range words(text) {
		if c.shown[word] {
			c.safe[word] = true
		}
	}
}

func (c *censor) appears(text string) bool {
	for word := range words(text) {
		if c.shown[word] {
			return true
		}
	}
	return false
}

// words splits as wordPattern does, quickly enough for a whole large file.
func words(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '_' && r != '+' && r != '-'
	})
}

func (c *censor) walk(n *syntax.Node, key string, header bool) {
	for _, m := range n.Members() {
		c.vouch(m.Name)
		c.walk(m.Value, m.Name, strings.HasSuffix(strings.ToLower(key), "headers"))
	}
	var args []string
	for _, item := range n.Items() {
		if text, ok := item.Text(); ok {
			args = append(args, text)
		} else {
			c.walk(item, key, header)
		}
	}
	if c.appears(strings.Join(args, " ")) {
		for _, arg := range redact.InArgs(args, c.hide) {
			c.scalar(arg, key, header)
		}
	}
	if text, ok := n.Text(); ok && c.appears(text) {
		c.scalar(text, key, header)
	}
}

func (c *censor) scalar(text, key string, header bool) {
	judged := judgement{text, key, header}
	if c.judged[judged] {
		return
	}
	c.judged[judged] = true
	switch {
	case key == "env_vars" || key == "env_keys" || strings.HasSuffix(key, "_env_var"), text == "{env:"+key+"}", text == "${env:"+key+"}":
		c.vouch(text) // names of variables
	case header:
		c.vouch(redact.InHeader(key, text, c.hide))
	default:
		// Any value may be a whole command line.
		c.vouch(strings.Join(redact.InArgs(strings.Fields(redact.InVariable(key, text, c.hide)), c.hide), " "))
	}
}

func (c *censor) mask(line string) string {
	if prose().MatchString(line) && !slices.ContainsFunc(wordPattern().FindAllString(line, -1), redact.SecretName) {
		return line
	}
	return wordPattern().ReplaceAllStringFunc(line, func(word string) string {
		if c.safe[word] {
			return word
		}
		return redact.Mask
	})
}
