package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/mcpknock/mcpknock/internal/content"
	"github.com/mcpknock/mcpknock/internal/gateway"
	"github.com/mcpknock/mcpknock/internal/redact"
)

const (
	wireIndent = gap + gap
	// wireWidth is what JSON is laid out for when there is no terminal to ask.
	wireWidth = 100
)

// exchanges prints what was sent and received. It must already be masked.
func (p *printer) exchanges(all []gateway.Exchange) {
	for _, e := range all {
		// A message that the server sent by itself has no request.
		overHTTP := strings.Contains(e.Request, "://")
		if overHTTP || e.RequestBody != "" {
			p.line(gap + p.accent("→") + " " + p.bold(wireLine(e.Request)))
			p.wireMessage(e.RequestHeaders, e.RequestBody)
		}
		if overHTTP || e.ReplyBody != "" {
			p.line(gap + p.accent("←") + " " + p.replyTitle(e, overHTTP))
			p.wireMessage(e.ReplyHeaders, e.ReplyBody)
		}
	}
}

func (p *printer) replyTitle(e gateway.Exchange, overHTTP bool) string {
	if !overHTTP {
		return p.bold(wireLine(e.Request))
	}
	title, ink := strings.TrimSpace(strconv.Itoa(e.Status)+" "+http.StatusText(e.Status)), colours().Good
	switch {
	case e.Status == 0:
		title, ink = "no reply", colours().Bad
	case e.Status >= http.StatusBadRequest:
		ink = colours().Bad
	case e.Status >= http.StatusMultipleChoices:
		ink = colours().Warn
	}
	return p.tinted(ink, title) + gap + p.faint(tookMS(e.MS))
}

func (p *printer) wireMessage(headers []string, body string) {
	for _, header := range headers {
		name, value, _ := strings.Cut(wireLine(header), ": ")
		p.line(wireIndent + p.faint(name+":") + " " + value)
	}
	p.wireBody(body)
}

// wireBody lays out JSON, also in an event stream, and keeps other text as it is.
func (p *printer) wireBody(body string) {
	body = strings.TrimSpace(redact.Clean(body))
	room := cmp.Or(p.width, wireWidth) - len(wireIndent+"| ")
	lay := func(lead, text string) []string {
		if !json.Valid([]byte(text)) {
			return nil
		}
		var lines []string
		for depth, line := range content.JSONLines(text, room-len(lead)) {
			lines, lead = append(lines, lead+strings.Repeat(gap, depth)+string(line)), ""
		}
		return lines
	}
	lines := lay("", body)
	if lines == nil {
		for line := range strings.Lines(body) {
			laid := []string{strings.TrimSuffix(line, "\n")}
			if data, ok := strings.CutPrefix(line, "data:"); ok && json.Valid([]byte(data)) {
				laid = lay("data: ", data)
			}
			lines = append(lines, laid...)
		}
	}
	for _, line := range lines {
		if p.width > narrowest {
			line = ansi.Hardwrap(line, room, true)
		}
		for part := range strings.SplitSeq(line, "\n") {
			p.line(strings.TrimRight(wireIndent+p.faint("│")+" "+part, " "))
		}
	}
}

// wireLine is text on one line, uncut: the journal and the tape have capped it.
func wireLine(text string) string {
	return strings.ReplaceAll(strings.TrimSpace(redact.Clean(text)), "\n", " ")
}

// tookMS writes a number of milliseconds in at most seven cells.
func tookMS(ms float64) string {
	switch {
	case ms < 1:
		return "<1 ms"
	case ms < 1000:
		return fmt.Sprintf("%d ms", int(ms))
	case ms < 100_000:
		return fmt.Sprintf("%.1f s", ms/1000)
	default:
		return fmt.Sprintf("%.0f min", ms/60_000)
	}
}
