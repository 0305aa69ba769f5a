package gateway

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpknock/mcpknock/internal/breaker"
	"github.com/mcpknock/mcpknock/internal/fault"
	"github.com/mcpknock/mcpknock/internal/redact"
	"github.com/mcpknock/mcpknock/internal/rpc"
	"github.com/mcpknock/mcpknock/internal/upstream"
	"github.com/mcpknock/mcpknock/store"
)

// Tidy makes what a person typed or pasted into a server that can be probed
// and stored, or says what is wrong with it.
func Tidy(s store.Server) (store.Server, error) {
	s = s.Clone()
	var err error
	if s.URL != "" {
		if s.URL, err = tidyURL(s.URL); err != nil {
			return s, err
		}
	}
	given := s.Bearer != ""
	if s.Bearer = asReference(redact.Tidy(s.Bearer, "")); given && s.Bearer == "" {
		return s, emptyValue("bearer token")
	}
	s.Basic = strings.TrimRight(s.Basic, "\r\n")
	s.OAuth = tidyOAuth(s.OAuth)
	s.Headers, s.Query = tidyValues(s.Headers), tidyValues(s.Query)
	for name, value := range s.Env {
		if redact.SecretName(name) {
			s.Env[name] = asReference(redact.Tidy(value, name))
		}
	}
	s.Transport = cmp.Or(transportSpellings[strings.ToLower(s.Transport)], s.Transport)
	if s.Transport == "auto" || s.Transport == upstream.Stdio && len(s.Command) > 0 {
		s.Transport = ""
	}
	if s.Protocol == "auto" {
		s.Protocol = ""
	}
	s.Policy = strings.ToLower(s.Policy)
	if len(s.Command) > 0 {
		s.Dir, s.Path = cmp.Or(s.Dir, "."), cmp.Or(s.Path, os.Getenv("PATH"))
	}
	for _, path := range []*string{&s.Dir, &s.CAFile, &s.ClientCert, &s.ClientKey} {
		*path = absolute(*path)
	}
	return s, check(s)
}

var transportSpellings = map[string]string{
	"http": upstream.HTTP, "streamable-http": upstream.HTTP, "streamable_http": upstream.HTTP, "streamablehttp": upstream.HTTP,
	"sse": upstream.SSE, "stdio": upstream.Stdio,
}

var (
	referencePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[^}]*\}`) })
	bareReference    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(Bearer )?\$([A-Z][A-Z0-9]*(_[A-Z0-9]+)+|[A-Z]+)$`) })
)

// asReference reads a whole value such as $API_KEY as the variable it means.
func asReference(value string) string {
	if !strings.Contains(value, "$") {
		return value
	}
	return bareReference().ReplaceAllString(value, "$1$${$2}")
}

// tidyURL checks a URL with a stand-in for each reference in it.
func tidyURL(typed string) (string, error) {
	if !strings.Contains(typed, "${") {
		return upstream.NormalizeURL(typed)
	}
	typed = strings.Trim(typed, " \t\r\n\"'")
	if strings.HasPrefix(typed, "${") {
		return typed, nil
	}
	normal, err := upstream.NormalizeURL(referencePattern().ReplaceAllString(typed, "1"))
	if err != nil {
		return typed, err
	}
	scheme, _, _ := strings.Cut(normal, "://")
	if prefix := scheme + "://"; len(typed) > len(prefix) && strings.EqualFold(typed[:len(prefix)], prefix) {
		typed = typed[len(prefix):]
	}
	return scheme + "://" + typed, nil
}

func tidyOAuth(o store.OAuth) store.OAuth {
	if o != (store.OAuth{}) {
		o.Flow = cmp.Or(o.Flow, FlowCode)
	}
	o.ClientID, o.ClientSecret = asReference(redact.Tidy(o.ClientID, "client_id")), asReference(redact.Tidy(o.ClientSecret, "client_secret"))
	o.Scope, o.Resource, o.Issuer = strings.Join(strings.Fields(o.Scope), " "), strings.TrimSpace(o.Resource), strings.TrimSpace(o.Issuer)
	return o
}

func tidyValues(m map[string]string) map[string]string {
	if len(m) == 0 {
		return nil
	}
	tidy := make(map[string]string, len(m))
	for name, value := range m {
		name = strings.TrimSpace(name)
		tidy[name] = asReference(redact.Tidy(value, cmp.Or(name, "-")))
	}
	return tidy
}

func absolute(path string) string {
	if path == "" {
		return ""
	}
	if abs, err := filepath.Abs(expandHome(path)); err == nil {
		return abs
	}
	return path
}

func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	return path
}

// check says why a server cannot be used. It also sees servers that were
// edited by hand, and values that came from variables.
func check(s store.Server) error {
	for _, rule := range []func(store.Server) error{checkShape, checkSettings, checkOAuth, checkPlaceholders, checkValues} {
		if err := rule(s); err != nil {
			return err
		}
	}
	return nil
}

func checkShape(s store.Server) error {
	command, authorizations := len(s.Command) > 0, 0
	for _, sets := range []bool{s.Bearer != "", s.Basic != "", s.OAuth.Flow != "", hasHeader(s, "Authorization")} {
		if sets {
			authorizations++
		}
	}
	switch {
	case command == (s.URL != ""), command && s.Command[0] == "":
		return fault.Invalid("A server needs either a URL or a command.")
	case command && authorizations+len(s.Headers)+len(s.Query) > 0:
		return fault.Invalid("A command has no headers or URL to carry a credential.").WithHint("Give it a variable instead: -e NAME=VALUE")
	case !command && len(s.Env) > 0:
		return fault.Invalid("Variables reach a command, not a URL.").WithHint("Use --bearer, -H, --query or --basic; their values may refer to a variable as ${NAME}.")
	case authorizations > 1:
		return fault.Invalid("Only one of OAuth, a bearer token, a user and password, and an Authorization header can be sent.").WithHint("Keep the one that the server wants.")
	case s.Basic != "" && !strings.Contains(s.Basic, ":") && !strings.Contains(s.Basic, "${"):
		return fault.Invalid("A user and password are given as USER:PASSWORD.")
	case s.ClientKey != "" && s.ClientCert == "":
		return fault.Invalid("A client key needs its certificate.").WithHint("Add --client-cert.")
	}
	return nil
}

func hasHeader(s store.Server, name string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(s.Headers)), func(n string) bool { return strings.EqualFold(n, name) })
}

func checkSettings(s store.Server) error {
	if _, err := breaker.ParsePolicy(s.Policy); err != nil {
		return err
	}
	allowed := []string{"", upstream.HTTP, upstream.SSE}
	if len(s.Command) > 0 {
		allowed = []string{"", upstream.Stdio}
	}
	switch {
	case !slices.Contains(allowed, s.Transport):
		return fault.Invalid("The transport is http or sse for a URL, and stdio for a command, not %q.", redact.Line(s.Transport, 20))
	case s.Protocol != "" && !rpc.KnownVersion(s.Protocol):
		return fault.Invalid("%q is not a protocol version that mcpknock speaks.", redact.Line(s.Protocol, 20)).
			WithHint("Use one of " + rpc.Modern + ", " + strings.Join(rpc.Legacy, ", ") + ", or leave it to be detected.")
	case s.Timeout < 0 || s.Cooldown < 0 || s.Threshold < 0:
		return fault.Invalid("A timeout, a cooldown or a threshold cannot be negative.")
	}
	return nil
}

func checkOAuth(s store.Server) error {
	switch o := s.OAuth; {
	case !slices.Contains([]string{"", FlowCode, FlowDevice, FlowClientCredentials}, o.Flow):
		return fault.Invalid("The OAuth flow is code, device or client_credentials, not %q.", redact.Line(o.Flow, 20))
	case o.CallbackPort < 0 || o.CallbackPort > 65535:
		return fault.Invalid("The callback port is not between 1 and 65535.")
	case o.Issuer != "" && originOf(o.Issuer) == nil:
		return fault.Invalid("The issuer is not a URL.").WithHint("It looks like https://login.example.com.")
	case redact.Placeholder(o.ClientID):
		return &fault.Fault{Cause: fault.CredentialPlaceholder, Detail: "client ID"}
	default:
		return nil
	}
}

func checkPlaceholders(s store.Server) error {
	for _, part := range credentialParts(s) {
		if !strings.Contains(part.value, "${secret:") && (redact.Placeholder(part.value) || strings.Contains(part.value, redact.Mask)) {
			return &fault.Fault{Cause: fault.CredentialPlaceholder, Detail: part.place}
		}
	}
	if strings.Contains(s.URL, redact.Mask) {
		return &fault.Fault{Cause: fault.CredentialPlaceholder, Detail: "URL"}
	}
	return nil
}

func checkValues(s store.Server) error {
	if err := upstream.CheckHeader("Authorization", s.Bearer); err != nil {
		return err
	}
	for name, value := range s.Headers {
		if err := upstream.CheckHeader(name, value); err != nil {
			return err
		}
		if value == "" || strings.EqualFold(value, "Bearer") {
			return emptyValue("header " + redact.Line(name, 40))
		}
	}
	for name, value := range s.Query {
		if name == "" || value == "" {
			return emptyValue("query parameter")
		}
	}
	for name, value := range s.Env {
		if name == "" || strings.ContainsAny(name, "= \t\r\n\x00") || strings.Contains(value, "\x00") {
			return fault.Invalid("A variable is given as NAME=VALUE, with no space in its name.")
		}
	}
	return nil
}

func emptyValue(what string) error {
	return fault.Invalid("The %s is empty.", what).WithHint("If it came from a shell variable, check that the variable is set.")
}
