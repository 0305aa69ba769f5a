package install

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/mcpknock/mcpknock/internal/clientconfig/syntax"
	"github.com/mcpknock/mcpknock/internal/redact"
)

var (
	wordPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL\pN_+-]+`) })
	prose       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(#|//|/?\*)+( \pL\p{Ll}{0,11}[,.]?)*( \*/)?$`) })
)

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
	if text, ok := n.Text(); ok && c.appears(text) && !c.passesOver(text, key, header) {
		c.scalar(text, key, header)
	}
}

// mostJudged is far more values than a list of servers has. A client that keeps
// its prompt history in the same file has a hundred times as many.
const mostJudged = 2000

// passesOver reports whether, in such a file, text is a sentence that merely
// shares a word with the diff. What is passed over vouches for nothing.
func (c *censor) passesOver(text, key string, header bool) bool {
	if len(c.judged) < mostJudged || header || !strings.Contains(text, " ") {
		return false
	}
	for word := range words(text) {
		if !c.shown[word] {
			return !redact.SecretName(key)
		}
	}
	return false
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
