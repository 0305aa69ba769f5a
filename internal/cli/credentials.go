package cli

import (
	"context"
	"maps"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpknock/mcpknock/internal/fault"
	"github.com/mcpknock/mcpknock/internal/redact"
	"github.com/mcpknock/mcpknock/store"
)

const (
	credentialsHeading = "Credentials"
	credentialsNote    = `They repeat and mix. A value of - is read from stdin, and ${VAR} is kept as a
reference and read at each use.`
)

// credentialKind is one way to give a credential on the command line.
type credentialKind struct {
	flag, short, form, usage string
	// separator divides the name from the value; a bearer token has no name.
	separator string
	// prompt asks for the value, given its name.
	prompt string
	put    func(s *store.Server, name, value string)
}

func credentialKinds() []credentialKind {
	return []credentialKind{
		{
			flag: "bearer", form: "TOKEN", usage: "Send Authorization: Bearer TOKEN", prompt: "Bearer token",
			put: func(s *store.Server, _, token string) { dropHeader(s, "Authorization"); s.Bearer = token },
		},
		{
			flag: "header", short: "H", form: "'Name: value'", usage: "Send a header", separator: ":", prompt: "Header ",
			put: func(s *store.Server, name, value string) { dropHeader(s, name); put(&s.Headers, name, value) },
		},
		{
			flag: "basic", form: "USER:PASSWORD", usage: "Send a user and password", separator: ":", prompt: "Password of ",
			put: func(s *store.Server, user, password string) {
				dropHeader(s, "Authorization")
				s.Basic = user + ":" + password
			},
		},
		{
			flag: "query", form: "NAME=VALUE", usage: "Add a parameter to the URL", separator: "=", prompt: "Parameter ",
			put: func(s *store.Server, name, value string) { put(&s.Query, name, value) },
		},
		{
			flag: "env", short: "e", form: "NAME=VALUE", usage: "Set a variable for a command", separator: "=", prompt: "Variable ",
			put: func(s *store.Server, name, value string) { put(&s.Env, name, value) },
		},
	}
}

func put(m *map[string]string, name, value string) {
	if *m == nil {
		*m = map[string]string{}
	}
	(*m)[name] = value
}

// dropHeader removes whatever would be sent as that header.
func dropHeader(s *store.Server, name string) {
	maps.DeleteFunc(s.Headers, func(held, _ string) bool { return strings.EqualFold(held, name) })
	if strings.EqualFold(name, "Authorization") {
		s.Bearer, s.Basic, s.OAuth = "", "", store.OAuth{}
	}
}

// credential is one use of a credential flag.
type credential struct {
	credentialKind
	text string
}

// credentials are the credential flags of a command line, in order.
type credentials []credential

func (c *credentials) register(cmd *cobra.Command) {
	for _, kind := range credentialKinds() {
		c.registerKind(cmd, credentialsHeading, kind)
	}
}

func (c *credentials) registerKind(cmd *cobra.Command, heading string, kind credentialKind) {
	valueFlag(cmd, heading, kind.flag, kind.short, kind.usage, onSet{kind.form, func(text string) error {
		*c = append(*c, credential{kind, text})
		return nil
	}})
}

// applyCredentials lays the given credentials over those that s has.
func (a *app) applyCredentials(ctx context.Context, f *serverFlags, s *store.Server) error {
	authorization := ""
	if f.signsIn() {
		authorization = "oauth"
	}
	for _, c := range f.credentials {
		name, value, err := a.readCredential(ctx, c)
		if err != nil {
			return err
		}
		if c.flag == "bearer" || c.flag == "basic" || c.flag == "header" && strings.EqualFold(name, "Authorization") {
			if authorization != "" && authorization != c.flag {
				return fault.Invalid("--%s and --%s both set the Authorization header.", authorization, c.flag).
					WithHint("Leave one of them out.")
			}
			authorization = c.flag
		}
		c.put(s, name, value)
	}
	return nil
}

// readCredential splits a flag's text. Either all of it or the value may be "-".
func (a *app) readCredential(ctx context.Context, c credential) (name, value string, err error) {
	value = c.text
	if c.separator != "" {
		if value == fromStdin {
			if value, err = a.readSecret(ctx, "--"+c.flag+" "+c.form); err != nil {
				return "", "", err
			}
		}
		var found bool
		name, value, found = strings.Cut(value, c.separator)
		// Some services take the key as the user or the password, and nothing as the other.
		if name = strings.TrimSpace(name); !found || name == "" && c.flag != "basic" {
			return "", "", fault.Invalid("--%s takes %s.", c.flag, c.form).
				WithHint("To keep the value out of your shell's history, write - in its place.")
		}
	}
	piped := strings.TrimSpace(value) == fromStdin
	if piped {
		if value, err = a.readSecret(ctx, c.prompt+cell(name)); err != nil {
			return "", "", err
		}
	}
	if mayBeEmpty := c.flag == "env" || c.flag == "basic"; redact.Tidy(value, name) == "" && (piped || !mayBeEmpty) {
		return "", "", c.empty(piped)
	}
	return name, value, nil
}

func (c credential) empty(piped bool) error {
	if piped {
		return fault.Invalid("Standard input held no value for --%s.", c.flag).
			WithHint("Pipe in one line for each value written as -.")
	}
	return fault.Invalid("--%s was given an empty value.", c.flag).
		WithHint("If it came from a shell variable, check that the variable is set.")
}
