package wizard

import (
	"crypto/rand"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpknock/mcpknock/store"
)

// blank is a place that one of the methods fills. The zero blank is none.
type blank struct{ kind, name string }

// blank is the credential that the snippet left open, if it left one.
func (w *wizard) blank() blank {
	if w.source == nil {
		return blank{}
	}
	return w.source.blank
}

// leaveToMethods takes a question off the form if it is a whole credential,
// which the methods ask for and can verify. It sees where an answer lands.
func (q *questions) leaveToMethods(i int) {
	marker := rand.Text()
	answers := slices.Repeat([]string{"0"}, len(q.answers))
	answers[i] = marker
	s := q.entry.Answered(answers)
	b := blankAt(s, marker)
	if b.kind == "" {
		return
	}
	// One answer may stand in several places, and a method fills only one.
	answers[i] = "0"
	if !b.emptied(s).Equal(b.emptied(q.entry.Answered(answers))) {
		return
	}
	q.credential, q.blank, q.answers[i] = i, b, marker
}

func blankAt(s store.Server, marker string) blank {
	if s.Bearer == marker {
		return blank{kind: "bearer"}
	}
	query := maps.Clone(s.Query)
	if _, raw, ok := strings.Cut(s.URL, "?"); ok {
		values, _ := url.ParseQuery(raw) // what can be read of it is enough
		for name := range values {
			query = with(query, name, values.Get(name))
		}
	}
	for kind, values := range map[string]map[string]string{"header": s.Headers, "query": query, "env": s.Env} {
		for name, value := range values {
			switch {
			case kind == "header" && strings.EqualFold(name, "Authorization") && strings.EqualFold(value, "Bearer "+marker):
				return blank{kind: "bearer"}
			case value == marker && (kind == "env") == (len(s.Command) > 0):
				return blank{kind, name}
			}
		}
	}
	return blank{}
}

// emptied is s with nothing in the blank's place.
func (b blank) emptied(s store.Server) store.Server {
	s = s.Clone()
	for _, m := range methods() {
		if m.kind == b.kind {
			m.set(&s, b.name, "")
		}
	}
	return s
}
