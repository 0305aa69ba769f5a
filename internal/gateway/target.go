package gateway

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpknock/mcpknock/internal/cmdline"
	"github.com/mcpknock/mcpknock/internal/fault"
	"github.com/mcpknock/mcpknock/internal/upstream"
	"github.com/mcpknock/mcpknock/store"
)

// IsName reports whether a word is a server's name rather than a target.
func IsName(word string) bool { return !strings.ContainsAny(word, ".:/") }

// ParseTarget reads one line that is a URL or a command. No shell is run.
func ParseTarget(text string) (store.Server, error) {
	text = strings.TrimSpace(text)
	for _, lead := range []string{"$ ", "-- "} {
		text = strings.TrimSpace(strings.TrimPrefix(text, lead))
	}
	if text == "" {
		return store.Server{}, fault.Invalid("Give a URL or a command.").WithHint("For example: https://example.com/mcp")
	}
	if isURL(text) {
		address, err := tidyURL(text)
		return store.Server{URL: address}, err
	}
	return parseCommand(text)
}

func isURL(text string) bool {
	words := strings.Fields(text)
	first := strings.Trim(words[0], "\"'`“”<>")
	if before, _, ok := strings.Cut(first, "://"); ok && !strings.Contains(before, "=") {
		return true
	}
	if len(words) > 1 || first == "" || strings.ContainsAny(first[:1], `./~\`) || filepath.IsAbs(first) {
		return false
	}
	if _, err := os.Stat(first); err == nil {
		return false
	}
	host, _, _ := strings.Cut(first, "/")
	return strings.ContainsAny(host, ".:") || upstream.Loopback(host)
}

var (
	assignment    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_]\w*=`) })
	shellVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[=:/ ])\$([A-Z_][A-Z0-9_]*)\b`) })
)

func parseCommand(line string) (store.Server, error) {
	words, ok := cmdline.Split(line)
	if !ok {
		return store.Server{}, fault.Invalid("The command has a quote that is never closed.").WithHint("Close the quote, or remove it.")
	}
	var s store.Server
	for _, word := range words {
		if slices.Contains([]string{"&&", "||", "|", ";", ">", "<", "2>&1", "&"}, word) {
			return s, fault.Invalid("No shell runs the command, so %s has no meaning in it.", word).WithHint("Put it in a script, or use: sh -c '…'")
		}
		word = shellVariable().ReplaceAllString(expandHome(word), "$1$${$2}")
		if len(s.Command) > 0 || !assignment().MatchString(word) {
			s.Command = append(s.Command, word)
			continue
		}
		if s.Env == nil {
			s.Env = map[string]string{}
		}
		name, value, _ := strings.Cut(word, "=")
		s.Env[name] = value
	}
	if len(s.Command) == 0 {
		return s, fault.Invalid("That sets a variable, but names no command.").WithHint("Put the command after it.")
	}
	return s, nil
}

// SameOrigin reports whether two URLs share scheme, host and port.
func SameOrigin(a, b string) bool {
	first, second := originOf(a), originOf(b)
	return a == b || first != nil && second != nil && upstream.SameOrigin(first, second)
}

// originOf reads the origin of a URL whose other parts may hold references.
func originOf(address string) *url.URL {
	scheme, rest, _ := strings.Cut(address, "://")
	if end := strings.IndexAny(rest, "/?"); end >= 0 {
		rest = rest[:end]
	}
	u, err := url.Parse(scheme + "://" + rest[strings.LastIndex(rest, "@")+1:])
	if err != nil || u.Host == "" {
		return nil
	}
	return u
}
