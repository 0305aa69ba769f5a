package gateway

import (
	"cmp"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mcpknock/mcpknock/internal/cmdline"
	"github.com/mcpknock/mcpknock/internal/fault"
	"github.com/mcpknock/mcpknock/internal/upstream"
	"github.com/mcpknock/mcpknock/probe"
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

// SuggestName is a free name for a server: its own if it has one, or else one
// from its host or its command.
func SuggestName(s store.Server, r probe.Report, taken []string) string {
	own := ""
	if r.Server != nil {
		own = r.Server.Name
	}
	s = s.Masked()
	base := cmp.Or(slug(own), slug(hostName(s.URL)), slug(programName(s.Command)), "server")
	name := base
	for n := 2; slices.Contains(taken, name); n++ {
		name = base + "-" + strconv.Itoa(n)
	}
	return name
}

// slug makes a name of text, without the words that every server's name has.
func slug(text string) string {
	const longest = 32
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '_'
	})
	words = slices.DeleteFunc(words, func(w string) bool {
		return slices.Contains([]string{"mcp", "server", "servers", "modelcontextprotocol", "latest", "api", "www"}, w)
	})
	name := strings.Join(words, "-")
	return strings.Trim(name[:min(len(name), longest)], "-")
}

func hostName(address string) string {
	u := originOf(address)
	switch {
	case u == nil:
		return ""
	case upstream.Loopback(u.Hostname()):
		return "local"
	case net.ParseIP(u.Hostname()) != nil:
		return ""
	}
	labels := strings.Split(u.Hostname(), ".")
	for _, label := range labels[:max(1, len(labels)-1)] {
		if slug(label) != "" {
			return label
		}
	}
	return ""
}

// programName is the word of a command that says what it is, not how it is run.
func programName(command []string) string {
	launchers := []string{"npx", "uvx", "uv", "bunx", "pnpm", "dlx", "pipx", "node", "deno", "bun", "python", "python3", "docker", "run", "go", "java"}
	for _, word := range command {
		base := filepath.Base(word)
		base, _, _ = strings.Cut(strings.TrimSuffix(base, filepath.Ext(base)), "@")
		if !strings.HasPrefix(word, "-") && !slices.Contains(launchers, base) && slug(base) != "" {
			return base
		}
	}
	return ""
}
