package probe

import (
	"slices"
	"strings"

	"github.com/mcpknock/mcpknock/internal/fault"
)

// way is how to speak of one kind of method. NAME stands for the method's name.
type way struct {
	// wanted completes "The server wants ...".
	wanted string
	// advice comes before the command, and flags go into it.
	advice, flags string
}

var ways = map[string]way{
	kindOAuth:  {"an OAuth sign-in", "Sign in", "--oauth"},
	kindBearer: {"a bearer token", "Give it a token", "--bearer -"},
	kindHeader: {"the header NAME", "Give it the key in that header", "-H 'NAME: -'"},
	kindQuery:  {"the query parameter NAME", "Give it the key in that parameter", "--query NAME=-"},
	kindBasic:  {"a user and password", "Give it USER:PASSWORD", "--basic -"},
	kindEnv:    {"the variable NAME", "Set NAME", "-e NAME=-"},
}

func wayOf(m AuthMethod) way {
	w := ways[m.Kind]
	switch {
	case m.Why == usualChoice && m.Kind == kindEnv:
		return way{"", "Set the variable that its documentation names", "-e VARIABLE=-"}
	case m.Why == usualChoice:
		return way{"", "Most such servers take an API key", w.flags}
	case m.Why == whyOAuthClient:
		w.advice, w.flags = "Register a client with its issuer, then sign in", "--oauth --client-id ID"
	}
	named := strings.NewReplacer("NAME", m.Name).Replace
	return way{named(w.wanted), named(w.advice), named(w.flags)}
}

// advise fits a failure's words to the best method. Where the evidence adds
// nothing, the failure keeps the advice that its cause has everywhere.
func (p *prober) advise(failure fault.Fault, methods []AuthMethod) *fault.Fault {
	subject, best := p.target.Subject(), methods[0]
	w := wayOf(best)
	command, usual := subject.Authenticate(w.flags), failure.Next(subject)
	switch {
	case failure.Cause == fault.CredentialMissing:
		failure.Detail = w.wanted
		failure.Hint = []string{w.advice + ": " + command}
		if len(methods) > 1 && (methods[1].Why != "" || best.Kind == kindOAuth || best.Why == usualChoice) {
			second := wayOf(methods[1])
			failure.Hint = append(failure.Hint, "Or try "+second.wanted+": "+subject.Authenticate(second.flags))
		}
	case best.Why == usualChoice, p.target.Token != nil:
	case best.Kind == kindEnv:
		failure.Hint = append([]string{w.advice + ": " + command}, usual...)
	case failure.Cause != fault.InsufficientScope && !p.sentAs(best):
		// The key may be sound, and only in the wrong place.
		failure.Hint = append([]string{"It asks for " + w.wanted + ": " + command}, usual...)
	case best.Kind == kindOAuth:
		failure.Hint = slices.Concat(usual, []string{"Or sign in: " + command})
	case best.Kind != kindBearer && !subject.Stored:
		failure.Hint = []string{"Replace it: " + command}
	}
	return &failure
}

// sentAs reports whether the target's credential already goes the method's way.
func (p *prober) sentAs(m AuthMethod) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(p.header("Authorization")), " ")
	switch m.Kind {
	case kindOAuth, kindBearer:
		return scheme == "bearer"
	case kindBasic:
		return scheme == "basic" || p.url.User != nil
	case kindHeader:
		return p.header(m.Name) != ""
	default:
		return p.url.Query().Has(m.Name)
	}
}

func (p *prober) header(name string) string {
	for key, value := range p.target.Headers {
		if strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}
