package pager

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/mcpknock/mcpknock/internal/gateway"
	"github.com/mcpknock/mcpknock/store"
	"github.com/mcpknock/mcpknock/tui/internal/screen"
)

// Entry is a call from the journal.
func Entry(e store.Entry) *Document {
	var b builder
	b.verdict(e.Class, e.Blocked, e.HTTPStatus, e.MS)
	b.advice(e.Summary, nil)
	facts := []fact{{"Call", strings.TrimSpace(e.Method + " " + e.Tool)}, {"From", e.Client}}
	if !e.Time.IsZero() {
		facts = append(facts, fact{"Time", e.Time.Local().Format(time.DateTime)})
	}
	b.facts(append(facts, fact{"Cause", e.Cause}))
	if !strings.Contains(e.Summary, strings.TrimSpace(e.Text)) {
		b.heading("The server said")
		b.body(quoted(), e.Text)
	}
	if call, _ := gateway.CallOf(e); len(e.Params) > 0 && len(call.Arguments) > 0 {
		b.heading("Arguments")
		b.value(line{indent: step}, call.Arguments)
	}
	b.stderr(e.Stderr)
	b.wire(gateway.ExchangesOf(e))
	if e.Truncated {
		b.gap()
		b.prose(line{ink: muted}, "The call was too large for the journal, so some of it is left out.")
	}
	return b.done()
}

// Exchanges is what was sent and received. It must already be masked.
func Exchanges(all []gateway.Exchange) *Document {
	var b builder
	if len(all) == 0 {
		b.prose(line{ink: muted}, "Nothing was sent or received.")
	}
	b.exchanges(all)
	return b.done()
}

func (b *builder) wire(all []gateway.Exchange) {
	if len(all) > 0 {
		b.heading("Wire", phrase{muted, "  secrets are masked"})
		b.exchanges(all)
	}
}

func (b *builder) exchanges(all []gateway.Exchange) {
	for i, e := range all {
		if i > 0 {
			b.gap()
		}
		// A message that the server sent by itself has no request.
		overHTTP := strings.Contains(e.Request, "://")
		if overHTTP || e.RequestBody != "" {
			b.say(line{hang: step}, phrase{accent, "→ "}, phrase{strong, e.Request})
			b.message(e.RequestHeaders, e.RequestBody)
		}
		if overHTTP {
			b.say(line{hang: step}, phrase{accent, "← "}, statusPhrase(e.Status), phrase{muted, "  " + screen.Took(e.MS)})
		} else if e.ReplyBody != "" {
			b.say(line{hang: step}, phrase{accent, "← "}, phrase{strong, e.Request})
		}
		b.message(e.ReplyHeaders, e.ReplyBody)
	}
}

func statusPhrase(status int) phrase {
	p := phrase{good, strings.TrimSpace(strconv.Itoa(status) + " " + http.StatusText(status))}
	switch {
	case status == 0:
		return phrase{bad, "no reply"}
	case status >= http.StatusBadRequest:
		p.ink = bad
	case status >= http.StatusMultipleChoices:
		p.ink = warn
	}
	return p
}

func (b *builder) message(headers []string, body string) {
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ":")
		b.say(line{indent: step, hang: step}, phrase{muted, name + ":"}, phrase{plain, value})
	}
	b.body(quoted(), strings.TrimSpace(body))
}
