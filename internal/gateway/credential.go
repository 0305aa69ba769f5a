package gateway

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mcpknock/mcpknock/internal/fault"
	"github.com/mcpknock/mcpknock/internal/redact"
	"github.com/mcpknock/mcpknock/internal/rpc"
	"github.com/mcpknock/mcpknock/probe"
	"github.com/mcpknock/mcpknock/store"
)

// A part is one credential value, and the place where it is sent.
type part struct{ place, value string }

// credentialParts lists whatever in s is, or refers to, a secret.
func credentialParts(s store.Server) []part {
	var parts []part
	add := func(place, value string) {
		if value != "" {
			parts = append(parts, part{redact.Line(place, 80), value})
		}
	}
	add("bearer token", s.Bearer)
	add("client secret", s.OAuth.ClientSecret)
	if user, password, ok := strings.Cut(s.Basic, ":"); ok && !strings.HasPrefix(s.Basic, "${") {
		add("password", cmp.Or(password, user))
	} else {
		add("password", s.Basic)
	}
	named := func(kind string, values map[string]string, isSecret func(name, value string) bool) {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if isSecret(name, values[name]) {
				add(kind+" "+name, strings.TrimPrefix(values[name], "Bearer "))
			}
		}
	}
	named("header", s.Headers, secretHeader)
	named("query parameter", s.Query, secretHeader)
	named("variable", s.Env, secretVariable)
	redact.InURL(s.URL, func(secret string) string { add("URL", secret); return secret })
	redact.InArgs(s.Command, func(secret string) string { add("command's argument", secret); return secret })
	return parts
}

func secretHeader(name, value string) bool {
	return redact.SecretName(name) || strings.Contains(value, "${") || redact.InHeader(name, value, redact.Hide) != value
}

func secretVariable(name, value string) bool {
	return redact.SecretName(name) || strings.Contains(value, "${secret:") || redact.InVariable(name, value, redact.Hide) != value
}

// WithoutCredential is s with its plain settings only. A secret that is part of
// the URL's path or of the command stays, since it cannot be told from them.
func WithoutCredential(s store.Server) store.Server {
	s = s.Clone()
	s.Bearer, s.Basic, s.OAuth = "", "", store.OAuth{}
	maps.DeleteFunc(s.Headers, secretHeader)
	maps.DeleteFunc(s.Query, secretHeader)
	maps.DeleteFunc(s.Env, secretVariable)
	if scheme, rest, ok := strings.Cut(s.URL, "://"); ok {
		if at := strings.LastIndex(rest[:strings.IndexAny(rest+"/", "/?")], "@"); at >= 0 {
			s.URL = scheme + "://" + rest[at+1:]
		}
	}
	s.URL = filterQuery(s.URL, func(name, value string) bool {
		pair := "https://host/?" + name + "=" + value
		return !strings.Contains(value, "${secret:") && !redact.SecretName(name) && redact.InURL(pair, redact.Hide) == pair
	})
	return s
}

// Credentials describes a server's credentials without revealing them.
func (g *Gateway) Credentials(s store.Server) ([]probe.Credential, error) {
	revealed, err := g.reveal(s)
	if err != nil {
		return nil, err
	}
	var all []probe.Credential
	if revealed.OAuth.Flow != "" {
		all = append(all, g.describeGrant(s, revealed.OAuth.Grant))
	}
	for _, p := range credentialParts(revealed) {
		value, unset := redact.Expand(p.value, g.variable)
		c := probe.Credential{SentAs: sentAs(p.place), Length: utf8.RuneCountInString(value)}
		switch names := redact.References(p.value); {
		case len(unset) > 0:
			c.KeptIn, c.Length = "the variable "+unset[0]+", which is not set", 0
		case len(names) > 0:
			c.KeptIn = "the variable " + names[0]
		case g.isStored(s):
			c.KeptIn = cmp.Or(g.store.SecretsPlace(s), g.store.Path())
		}
		all = append(all, withClaims(c, value))
	}
	return all, nil
}

// refusedCredentials describes them beside an auth failure.
func (g *Gateway) refusedCredentials(s store.Server, cause fault.Cause) []probe.Credential {
	all, _ := g.Credentials(s) // if they cannot be read, the failure says so
	for i := range all {
		all[i].Refreshable = all[i].Refreshable && cause != fault.OAuthReauthRequired
	}
	return all
}

func (g *Gateway) describeGrant(s store.Server, encoded string) probe.Credential {
	grant := g.wallet(encoded).latest()
	c := withClaims(probe.Credential{SentAs: "an OAuth token", Length: len(grant.Access)}, grant.Access)
	c.Issuer, c.Refreshable = redact.Line(grant.Issuer, 200), grant.Renewable()
	if len(grant.Scopes) > 0 {
		c.Scopes = strings.Fields(redact.Line(strings.Join(grant.Scopes, " "), 0))
	}
	if !grant.Expires.IsZero() {
		c.Expires = new(grant.Expires.UTC().Truncate(time.Second))
	}
	if g.isStored(s) {
		c.KeptIn = g.store.SecretsPlace(s)
	}
	return c
}

func sentAs(place string) string {
	switch place {
	case "bearer token":
		return "a bearer token"
	case "client secret":
		return "a client secret, to the issuer"
	case "password":
		return "a user and password"
	case "URL":
		return "part of the URL"
	case "command's argument":
		return "an argument of the command"
	default:
		return place
	}
}

// withClaims adds what a JWT says of itself. Nothing is verified: it is only shown.
func withClaims(c probe.Credential, token string) probe.Credential {
	segments := strings.Split(token, ".")
	if len(segments) != 3 {
		return c
	}
	payload, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(segments[1], "="))
	if err != nil || !json.Valid(payload) {
		return c
	}
	claims := rpc.Members(payload)
	if exp, err := strconv.ParseFloat(rpc.Key(claims["exp"]), 64); err == nil && exp > 0 && exp < 1e11 {
		c.Expires = new(time.Unix(int64(exp), 0).UTC())
	}
	words := func(names ...string) (all []string) {
		for _, name := range names {
			for _, word := range append(claims.Strings(name), strings.Fields(claims.String(name))...) {
				all = append(all, redact.Line(word, 200))
			}
		}
		return all
	}
	c.Audience, c.Scopes = words("aud"), words("scope", "scp")
	return c
}
