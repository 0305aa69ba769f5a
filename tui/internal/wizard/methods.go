package wizard

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/mcpknock/mcpknock/internal/redact"
	"github.com/mcpknock/mcpknock/probe"
	"github.com/mcpknock/mcpknock/store"
	"github.com/mcpknock/mcpknock/tui/internal/screen"
)

// method is one way to present a credential.
type method struct {
	// kind is the probe's word for it.
	kind, label string
	// flow is the OAuth flow, if it is one. Such a method has no secret to set.
	flow string
	// command is true if it suits a command, and false if a URL.
	command bool
	// example shows what is sent; NAME stands for the name.
	example string
	// ask opens the page that obtains the credential.
	ask func(*wizard) tea.Cmd

	// nameTitle is the title of a field above the secret's, if it has one.
	nameTitle, usualName, secretTitle string
	// more is the help for adding another pair, if it takes several.
	more string
	// held lists the names under which a server holds such a credential.
	held func(store.Server) []string
	// set gives the server one. An empty value takes it away.
	set func(s *store.Server, name, value string)
}

// methods is the menu, in the order that holds where there is no evidence.
func methods() []method {
	return append([]method{bearerMethod(), {
		kind: "header", label: "API key header", example: "NAME: …", ask: (*wizard).askSecret,
		nameTitle: "Header", usualName: "x-api-key", secretTitle: "Value", more: "add a header",
		held: func(s store.Server) []string { return secretNames(s.Masked().Headers) },
		set:  setHeader,
	}, {
		kind: "query", label: "Query parameter", example: "?NAME=…", ask: (*wizard).askSecret,
		nameTitle: "Parameter", usualName: "api_key", secretTitle: "Value", more: "add a parameter",
		held: func(s store.Server) []string { return secretNames(s.Masked().Query) },
		set:  setQuery,
	}, {
		kind: "basic", label: "User and password", example: "Authorization: Basic …", ask: (*wizard).askSecret,
		nameTitle: "User", secretTitle: "Password",
		held: func(s store.Server) []string { return heldIf(s.Basic != "") },
		set:  func(s *store.Server, user, password string) { authorize(s, "", user+":"+password) },
	}, variableMethod()}, oauthMethods()...)
}

func bearerMethod() method {
	return method{
		kind: "bearer", label: "Bearer token", example: "Authorization: Bearer …", ask: (*wizard).askSecret,
		secretTitle: "Bearer token",
		held:        func(s store.Server) []string { return heldIf(s.Bearer != "") },
		set:         func(s *store.Server, _, token string) { authorize(s, token, "") },
	}
}

func variableMethod() method {
	return method{
		kind: "env", label: "Environment variable", command: true, example: "NAME=…", ask: (*wizard).askSecret,
		nameTitle: "Variable", secretTitle: "Value", more: "add a variable",
		held: func(s store.Server) []string { return secretNames(s.Masked().Env) },
		set:  func(s *store.Server, name, value string) { s.Env = with(s.Env, name, value) },
	}
}

func hasCredential(s store.Server) bool {
	return slices.ContainsFunc(methods(), func(m method) bool { return len(m.held(s)) > 0 })
}

func heldIf(held bool) []string {
	if held {
		return []string{""}
	}
	return nil
}

// secretNames tells credentials from plain settings among masked values.
func secretNames(masked map[string]string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(masked)), func(name string) bool {
		return !strings.Contains(masked[name], redact.Mask) && len(redact.References(masked[name])) == 0
	})
}

func with(values map[string]string, name, value string) map[string]string {
	if value == "" {
		delete(values, name)
		return values
	}
	if values == nil {
		values = map[string]string{}
	}
	values[name] = value
	return values
}

// authorize fills the Authorization header, which has room for one credential.
func authorize(s *store.Server, bearer, basic string) {
	setHeader(s, "Authorization", "")
	s.Bearer, s.Basic = bearer, basic
}

func setHeader(s *store.Server, name, value string) {
	maps.DeleteFunc(s.Headers, func(other, _ string) bool { return strings.EqualFold(other, name) })
	s.Headers = with(s.Headers, name, value)
	if !strings.EqualFold(name, "Authorization") {
		return
	}
	s.Bearer, s.Basic, s.OAuth = "", "", store.OAuth{}
	if u, err := url.Parse(s.URL); err == nil && u.User != nil {
		u.User = nil
		s.URL = u.String()
	}
}

// setQuery also takes the parameter out of the URL, so it is not sent twice.
func setQuery(s *store.Server, name, value string) {
	s.Query = with(s.Query, name, value)
	if address, query, ok := strings.Cut(s.URL, "?"); ok {
		kept := slices.DeleteFunc(strings.Split(query, "&"), func(p string) bool { return strings.HasPrefix(p, name+"=") })
		s.URL = strings.TrimSuffix(address+"?"+strings.Join(kept, "&"), "?")
	}
}

// evidence is what the last probe found for a kind of method.
func (w *wizard) evidence(kind string) probe.AuthMethod {
	if i := w.rank(kind); i >= 0 {
		return w.found.AuthMethods[i]
	}
	return probe.AuthMethod{}
}

func (w *wizard) rank(kind string) int {
	if w.found == nil {
		return -1
	}
	return slices.IndexFunc(w.found.AuthMethods, func(a probe.AuthMethod) bool { return a.Kind == kind })
}

// suited lists the methods for this server: that which its config names or that
// in use first, then by evidence.
func (w *wizard) suited() []method {
	// Where a probe found no sign of OAuth, one entry for it is enough.
	unlikely := w.found != nil && w.rank(oauthKind) < 0 && w.base.OAuth.Flow == "" && !w.signingIn()
	suited := slices.DeleteFunc(methods(), func(m method) bool {
		return m.command != (len(w.base.Command) > 0) || unlikely && m.flow != "" && m.kind != oauthKind
	})
	order := func(m method) int {
		switch {
		case m.kind == w.blank().kind:
			return -2
		case len(m.held(w.base)) > 0:
			return -1
		case w.evidence(m.kind).Why != "":
			return w.rank(m.kind)
		default:
			return unranked
		}
	}
	slices.SortStableFunc(suited, func(a, b method) int { return cmp.Compare(order(a), order(b)) })
	return suited
}

const unranked = 1 << 10

func (w *wizard) askMethod() tea.Cmd { return w.methodPage(w.lockNotes()) }

// askCredential returns to where the credential was given.
func (w *wizard) askCredential() tea.Cmd {
	if w.credential.typed() {
		return w.askSecret()
	}
	return w.askMethod()
}

func (w *wizard) methodPage(notes []note) tea.Cmd {
	m := &menu{title: "How does it authenticate?"}
	suited := w.suited()
	for i, how := range suited {
		m.items = append(m.items, w.methodItem(how))
		if how.kind == w.credential.method.kind {
			m.at = i
		}
	}
	saveAnyway := screen.On("ctrl+s", "save anyway", func() tea.Cmd {
		w.settleOn(w.base)
		return w.askName(w.askMethod)
	})
	saveAnyway.SetEnabled(w.errand == adding)
	return w.show(page{
		phase:   phaseAuth,
		notes:   notes,
		form:    &form{menu: m},
		actions: []screen.Action{screen.On("enter", "choose", m.choose), screen.On("esc", "back", w.toStart), saveAnyway},
		ahead:   aheadAll,
		// A paste here can only be the secret, for the method under the cursor.
		// OAuth has none, so there it is a token.
		paste: func(text string) tea.Cmd {
			ask := m.choose
			if suited[m.at].flow != "" {
				ask = w.askToken
			}
			cmd := ask()
			w.pasteSecret(text)
			return cmd
		},
	})
}

func (w *wizard) methodItem(how method) item {
	evidence := w.evidence(how.kind)
	name, why := cmp.Or(evidence.Name, how.usualName), evidence.Why
	if held := how.held(w.base); len(held) > 0 && why == "" {
		name, why = held[0], "in use now"
	}
	if b := w.blank(); b.kind == how.kind {
		name, why = b.name, "as its config says"
	}
	return item{
		label:   how.label,
		example: strings.Replace(how.example, "NAME", redact.Line(cmp.Or(name, "NAME"), 40), 1),
		why:     why,
		do: func() tea.Cmd {
			if how.flow != "" {
				w.chooseFlow(how, w.askMethod)
			} else {
				w.credential.want(how, name, w.base)
				w.credential.adds = how.kind == w.blank().kind
			}
			return how.ask(w)
		},
	}
}

// lockNotes says why a credential is asked for.
func (w *wizard) lockNotes() []note {
	if w.blank().kind != "" && (w.found == nil || w.found.OK()) {
		return []note{{toneLead, "Its config has a placeholder where the credential goes."}}
	}
	if w.found == nil {
		return append(slices.Clone(w.standing), note{toneLead, "A new credential is verified before anything is saved."})
	}
	notes := append([]note{{toneLead, w.found.Summary}}, w.credentialNotes()...)
	return append(notes, stderrNotes(w.found.Stderr)...)
}
