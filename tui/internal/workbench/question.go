package workbench

import (
	"context"
	"encoding/json"
	"net/url"

	tea "charm.land/bubbletea/v2"

	"github.com/mcpknock/mcpknock/internal/gateway"
	"github.com/mcpknock/mcpknock/internal/redact"
	"github.com/mcpknock/mcpknock/tui/internal/form"
	"github.com/mcpknock/mcpknock/tui/internal/pager"
)

// The answers to an elicitation.
const (
	accept  = "accept"
	decline = "decline"
	cancel  = "cancel"
)

// A question is a server's elicitation, on which its call waits.
type question struct {
	gateway.Question
	reply chan gateway.Answer
	// closed is closed once nobody waits for the reply.
	closed chan struct{}
	// It has either a form with fields, or a page with its whole text.
	form *form.Model
	page *pager.Model
}

type (
	asked struct {
		flight   *flight
		question *question
	}
	withdrawn struct{ question *question }
)

// ask runs on the call's side, and blocks until the person has answered.
func (f *flight) ask(ctx context.Context, about gateway.Question) gateway.Answer {
	q := newQuestion(about)
	defer close(q.closed)
	for questions := f.questions; ; questions = nil {
		select {
		case questions <- q:
		case answer := <-q.reply:
			return answer
		case <-ctx.Done():
			return gateway.Answer{Action: cancel}
		case <-f.landed:
			return gateway.Answer{Action: cancel}
		}
	}
}

func newQuestion(about gateway.Question) *question {
	q := &question{Question: about, reply: make(chan gateway.Answer, 1), closed: make(chan struct{})}
	if about.URL == "" {
		if f := form.New(about.Schema, nil); !f.Empty() {
			q.form = f
			return q
		}
	}
	q.page = pager.New(paragraphs(about.URL, about.Message))
	return q
}

// listen takes one question. It is started again when that has been dealt
// with, so that several wait their turn.
func (f *flight) listen() tea.Msg {
	select {
	case q := <-f.questions:
		return asked{f, q}
	case <-f.landed:
		return nil
	}
}

func (r *run) hear(a asked) tea.Cmd {
	if a.flight != r.flight || r.stage != calling {
		return nil
	}
	r.question = a.question
	r.arrange()
	return func() tea.Msg {
		<-a.question.closed
		return withdrawn{a.question}
	}
}

func (r *run) dismiss(q *question) tea.Cmd {
	if q != r.question {
		return nil
	}
	r.question = nil
	return r.flight.listen
}

func (r *run) answer(action string, content json.RawMessage) tea.Cmd {
	r.question.reply <- gateway.Answer{Action: action, Content: content}
	return r.dismiss(r.question)
}

// questionActions leave Enter to a form. Any other question takes a letter: it
// appears by itself, just after an Enter that may be pressed twice.
func (r *run) questionActions() []action {
	reply := func(key, word, choice string, content json.RawMessage) action {
		return on(key, word, func() tea.Cmd { return r.answer(choice, content) })
	}
	q := r.question
	if q.form != nil {
		return []action{reply("ctrl+n", "decline", decline, nil)}
	}
	refusals := []action{reply("n", "decline", decline, nil), reply("ctrl+n", "", decline, nil), reply("esc", "cancel", cancel, nil)}
	if q.URL == "" {
		return append([]action{reply("y", "accept", accept, json.RawMessage("{}"))}, refusals...)
	}
	return append([]action{
		on("o", "open it", r.visit),
		on("l", "copy link", func() tea.Cmd { return tea.SetClipboard(redact.Line(q.URL, 0)) }),
		reply("y", "I opened it", accept, nil),
	}, refusals...)
}

// visit accepts once a browser has been started.
func (r *run) visit() tea.Cmd {
	q := r.question
	_, cmd := r.start(func(context.Context) func() tea.Cmd {
		opened := gateway.OpenBrowser(q.URL)
		return func() tea.Cmd {
			switch {
			case r.question != q:
			case opened:
				return r.answer(accept, nil)
			default:
				r.problem = "No browser could open it. Open it yourself, then press y."
			}
			return nil
		}
	})
	return cmd
}

// host is where the question's URL really leads, whatever else it holds.
func (q *question) host() string {
	if u, err := url.Parse(q.URL); err == nil && u.Host != "" {
		return u.Host
	}
	return "this address"
}
