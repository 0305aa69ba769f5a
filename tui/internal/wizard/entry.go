package wizard

import (
	"cmp"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/mcpknock/mcpknock/internal/clientconfig"
	"github.com/mcpknock/mcpknock/internal/redact"
	"github.com/mcpknock/mcpknock/store"
	"github.com/mcpknock/mcpknock/tui/internal/screen"
)

// source is what a snippet or a client's config said beyond the server itself.
type source struct {
	name string
	// blank is the credential for which it had only a placeholder.
	blank blank
}

// use goes on with an entry: to its questions, its credential, or the probe.
func (w *wizard) use(e clientconfig.Entry, back func() tea.Cmd) tea.Cmd {
	q := &questions{wizard: w, entry: e, back: back, answers: make([]string, len(e.Questions)), credential: -1}
	for i, question := range e.Questions {
		if q.answers[i] = question.Default; question.Secret && q.credential < 0 {
			q.leaveToMethods(i)
		}
	}
	if len(q.fields()) == 0 {
		return q.finish()
	}
	return q.ask(0, nil)
}

// questions are an entry's placeholders, being filled in.
type questions struct {
	*wizard
	entry   clientconfig.Entry
	back    func() tea.Cmd
	answers []string
	// credential is the index of the question that the methods will ask, or -1.
	credential int
	blank      blank
}

func (q *questions) fields() []*field {
	var fields []*field
	for i, question := range q.entry.Questions {
		if i == q.credential {
			continue
		}
		title := redact.Line(question.Place, 60)
		fields = append(fields, &field{
			title: strings.ToUpper(title[:min(len(title), 1)]) + title[min(len(title), 1):],
			hint:  redact.Line(question.Prompt, 200), value: &q.answers[i], secret: question.Secret,
			stale: question.Default != "" && q.answers[i] == question.Default,
		})
	}
	return fields
}

func (q *questions) ask(focus int, problem []note) tea.Cmd {
	lead := note{toneLead, "The config of " + cmp.Or(q.entry.Name, "this server") + " leaves these for you to fill in."}
	if len(q.fields()) == 1 {
		lead.text = strings.Replace(lead.text, "leaves these", "leaves this", 1)
	}
	notes := append([]note{lead, {toneDetail, redact.Line(targetText(q.entry.Server.Masked()), 200)}}, problem...)
	return q.show(page{
		bare: true, notes: notes, form: &form{fields: q.fields(), focus: focus},
		actions: []screen.Action{screen.On("enter", "go on", q.submit), screen.On("esc", "back", q.back)},
	})
}

// submit moves to the next field without an answer, or goes on if there is none.
func (q *questions) submit() tea.Cmd {
	f := q.page.form
	for step := range f.fields {
		i := (f.focus + step) % len(f.fields)
		fd := f.fields[i]
		switch *fd.value = strings.TrimSpace(*fd.value); {
		case *fd.value == "" && step == 0:
			return q.ask(i, []note{{toneBad, "Type or paste the value first."}})
		case *fd.value == "":
			return q.ask(i, nil)
		case fd.secret && redact.Placeholder(*fd.value):
			*fd.value = ""
			return q.ask(i, []note{{toneBad, placeholderSentence}})
		}
	}
	return q.finish()
}

func (q *questions) finish() tea.Cmd {
	s := overlaid(q.blank.emptied(q.entry.Answered(q.answers)), q.draft)
	from := &source{name: q.entry.Name, blank: q.blank}
	if targetText(q.draft) == "" && hasCredential(q.draft) {
		from.blank = blank{}
	}
	q.given, q.base, q.source = s, store.Server{}, from
	q.target = veil(targetText(s), s.Secrets())
	return q.adopt(s)
}

// overlaid is an entry's server with what the wizard was told at its start.
func overlaid(s, draft store.Server) store.Server {
	s.Name = draft.Name
	s.Timeout, s.Cooldown = cmp.Or(draft.Timeout, s.Timeout), cmp.Or(draft.Cooldown, s.Cooldown)
	s.Policy, s.Threshold = cmp.Or(draft.Policy, s.Policy), cmp.Or(draft.Threshold, s.Threshold)
	if targetText(draft) != "" {
		// The rest was given for another place.
		return s
	}
	s.Transport, s.Protocol = cmp.Or(draft.Transport, s.Transport), cmp.Or(draft.Protocol, s.Protocol)
	s.Dir, s.CAFile = cmp.Or(draft.Dir, s.Dir), cmp.Or(draft.CAFile, s.CAFile)
	s.ClientCert, s.ClientKey = cmp.Or(draft.ClientCert, s.ClientCert), cmp.Or(draft.ClientKey, s.ClientKey)
	if draft.Bearer != "" || draft.Basic != "" || draft.OAuth.Flow != "" {
		authorize(&s, draft.Bearer, draft.Basic)
		s.OAuth = draft.OAuth
	}
	for name, value := range draft.Headers {
		setHeader(&s, name, value)
	}
	for name, value := range draft.Query {
		setQuery(&s, name, value)
	}
	for name, value := range draft.Env {
		s.Env = with(s.Env, name, value)
	}
	return s
}

// leaveSource forgets the snippet once the user has typed another server.
func (w *wizard) leaveSource(to store.Server) {
	edited := len(to.Command) > 0 && len(w.given.Command) > 0 && to.Command[0] == w.given.Command[0]
	if w.source != nil && !edited && !samePlace(w.given, to) {
		w.source, w.given = nil, w.draft
	}
}
