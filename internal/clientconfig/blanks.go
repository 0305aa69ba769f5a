package clientconfig

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpknock/mcpknock/internal/redact"
)

var (
	// A blank that announces itself wherever it stands.
	bracketed = pattern(`\B<[A-Za-z][\w .:/'-]*>\B|\$?\{\{[\w .-]+\}\}`)
	// A path that nobody has.
	examplePath = pattern(`(?i)(?:^|[/\\])(?:path[/\\]to|(?:Users|home)[/\\](?:username|your[\w-]*))(?:[/\\]|$)`)
	// NAME=VALUE, --flag=VALUE or Header: VALUE, as one argument.
	labelled = pattern(`^([\w.-]+)(?:=|: ?)`)
	scheme   = pattern(`^(?i:Bearer|Basic|Token|ApiKey|Api-Key|Key) +`)
	// The name of something that holds a variable's name, not its value.
	namesVariable = pattern(`(?i)^-e$|(?:env|var|variable|name|header)$`)
	urlPart       = pattern(`(?:\$\{[^}]*\}|[^/?&=:@#])+`)
)

// ask returns the marker of a question, which is new unless key was met before.
func (d *draft) ask(at slot, key string, q Question) string {
	if i, ok := d.asked[key]; ok {
		return marker(i)
	}
	if d.asked == nil {
		d.asked = map[string]int{}
	}
	q.Place, q.Prompt = at.String(), redact.Line(q.Prompt, 200)
	d.asked[key] = len(d.Questions)
	d.Questions = append(d.Questions, q)
	return marker(len(d.Questions) - 1)
}

func (d *draft) askFor(at slot, blank string, secret, inURL bool) string {
	prompt := blank
	// What looks like a mask may still show a part of a key.
	if secret && !plainBlank(blank) {
		prompt = "its real value"
	}
	q := Question{Prompt: prompt, Secret: secret || redact.SecretName(blank), blank: cmp.Or(blank, "<value>"), inURL: inURL}
	return d.ask(at, at.String()+markerEdge+blank, q)
}

// secret reports whether the place alone makes a value a secret.
func (at slot) secret() bool {
	switch at.kind {
	case inBearer, inBasic, inClientSecret:
		return true
	case inHeader, inQuery, inVariable:
		return redact.SecretName(at.name)
	case inArgument:
		return strings.HasPrefix(at.after, "-") && !strings.Contains(at.after, "=") && redact.SecretName(at.after)
	}
	return false
}

// blanks makes a question of each part of a value that was left to be filled in.
func (d *draft) blanks(at slot, value string) string {
	secret, name := at.secret(), cmp.Or(at.after, at.name)
	if value == "" {
		// A README shows where the key goes; a client's own file may do without.
		if at.kind == inHeader || secret && d.src.client.ID == "" {
			return d.askFor(at, "", secret, false)
		}
		return ""
	}
	lead := ""
	if m := labelled().FindStringSubmatch(value); m != nil && at.kind == inArgument && len(m[1]) > 1 && !strings.HasPrefix(value[len(m[1]):], "://") {
		lead, name, secret = m[0], m[1], secret || redact.SecretName(m[1])
	}
	if word := scheme().FindString(value[len(lead):]); word != "" && (secret || at.kind == inHeader) {
		lead, secret = lead+word, true
	}
	rest := value[len(lead):]
	switch {
	case strings.Contains(rest, markerEdge):
	case at.kind == inArgument && strings.HasPrefix(rest, "-"):
	case isVariable(rest) && (d.declared[rest] && at.kind == inArgument || namesVariable().MatchString(name) && rest == strings.ToUpper(rest) && !strings.HasPrefix(rest, "YOUR")):
	case strings.Contains(rest, "://"):
	case isBlank(rest, secret || at.kind == inHeader || at.kind == inClientID):
		return lead + d.askFor(at, rest, secret, false)
	case examplePath().MatchString(rest) && !exists(rest):
		return lead + d.askFor(at, rest, false, false)
	}
	if strings.Contains(rest, "://") || at.kind == inURL || at.kind == inBasic {
		return lead + d.blanksInURL(at, rest)
	}
	return lead + d.bracketedBlanks(at, rest, secret)
}

func (d *draft) bracketedBlanks(at slot, value string, secret bool) string {
	if !strings.ContainsAny(value, "<{") || strings.Contains(value, "</") {
		return value
	}
	return bracketed().ReplaceAllStringFunc(value, func(blank string) string { return d.askFor(at, blank, secret, false) })
}

// blanksInURL looks at each part of an address by itself.
func (d *draft) blanksInURL(at slot, address string) string {
	var out strings.Builder
	done, previous := 0, ""
	for _, span := range urlPart().FindAllStringIndex(address, -1) {
		part, before, after := address[span[0]:span[1]], address[:span[0]], address[span[1]:]
		out.WriteString(address[done:span[0]])
		done = span[1]
		parameter := strings.HasSuffix(before, "=")
		password := strings.HasSuffix(before, ":") && (strings.HasPrefix(after, "@") || at.kind == inBasic)
		secret := password || parameter && redact.SecretName(previous)
		previous = part
		switch {
		case strings.Contains(part, markerEdge), strings.HasPrefix(after, "="):
		case isBlank(part, secret) || strings.HasPrefix(part, "{") && redact.Placeholder(part):
			part = d.askFor(at, part, secret, at.kind != inBasic && (parameter || password))
		case strings.HasSuffix(before, "//") || strings.HasSuffix(before, "@"):
			part = d.blanksInHost(at, part)
		}
		out.WriteString(part)
	}
	return d.bracketedBlanks(at, out.String()+address[done:], false)
}

func (d *draft) blanksInHost(at slot, host string) string {
	labels := strings.Split(host, ".")
	blank := func(label string) bool {
		return (strings.HasPrefix(label, "{") || plainBlank(label)) && redact.Placeholder(label)
	}
	if len(labels) == 2 && blank(labels[0]) {
		return d.askFor(at, host, false, false)
	}
	for i, label := range labels {
		if !strings.Contains(label, markerEdge) && blank(label) {
			labels[i] = d.askFor(at, label, false, false)
		}
	}
	return strings.Join(labels, ".")
}

// isBlank takes masks and terse templates for blanks only where a credential
// belongs. Elsewhere [a-z], {name} and xxx are ordinary values.
func isBlank(value string, credential bool) bool {
	return (credential || plainBlank(value)) && redact.Placeholder(value)
}

// plainBlank reports whether a placeholder says in words that it is one.
func plainBlank(value string) bool {
	lower := strings.ToLower(value)
	if strings.HasPrefix(lower, "<") || strings.HasPrefix(lower, "{{") || strings.HasPrefix(strings.TrimLeft(lower, "[{"), "your") {
		return true
	}
	if strings.Contains(value, " ") {
		return false
	}
	endings := []string{"_KEY", "_TOKEN", "_HERE", "-here", "_here"}
	return strings.Contains(lower, "your") || strings.HasPrefix(lower, "replace") ||
		slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(value, ending) })
}

// blankWord is text as it can stand between angle brackets.
func blankWord(text string) string { return cmp.Or(validName(text), "value") }
