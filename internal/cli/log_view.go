package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/mcpknock/mcpknock/internal/fault"
	"github.com/mcpknock/mcpknock/internal/gateway"
	"github.com/mcpknock/mcpknock/internal/palette"
	"github.com/mcpknock/mcpknock/store"
)

// widestLogColumn keeps one long name from pushing every other line aside.
const widestLogColumn = 28

// logView prints entries as they come. Its columns only ever grow, since the
// lines above cannot be moved.
type logView struct {
	out *printer
	// named is true if all entries are of one server, which needs no column.
	json, wire, named bool

	widths   [4]int
	previous time.Time
	reasons  map[string]reason // the latest, by server id
	// apart is true if the previous entry took several lines.
	apart bool
}

func (v *logView) show(entries []store.Entry) {
	if v.json {
		for _, e := range entries {
			v.jsonLine(e)
		}
		return
	}
	for _, e := range entries {
		for i, text := range v.cells(e) {
			v.widths[i] = max(v.widths[i], min(ansi.StringWidth(text), widestLogColumn))
		}
	}
	for _, e := range entries {
		v.separate(e)
		if e.Direction != "" {
			v.frame(e)
		} else {
			v.call(e)
		}
		v.previous = e.Time
	}
}

// loggedFrame is a frame without the fields that only a call has.
type loggedFrame struct {
	Time      time.Time       `json:"time"`
	Server    string          `json:"server"`
	Client    string          `json:"client,omitempty"`
	Direction string          `json:"direction"`
	Frame     json.RawMessage `json:"frame,omitempty"`
	Truncated bool            `json:"truncated,omitempty"`
}

func (v *logView) jsonLine(e store.Entry) {
	if !v.wire {
		e.Params, e.Wire, e.Stderr, e.Truncated = nil, nil, "", false
	}
	var value any = e
	if e.Direction != "" {
		value = loggedFrame{e.Time, e.Server, e.Client, e.Direction, e.Frame, e.Truncated}
	}
	var line bytes.Buffer
	enc := json.NewEncoder(&line)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(value) // it was JSON a moment ago
	v.out.print(escapeControls(line.String()))
}

// separate sets off entries of several lines, and on a terminal other days.
func (v *logView) separate(e store.Entry) {
	if v.apart || v.hasWire(e) && !v.previous.IsZero() {
		v.out.line("")
	}
	v.apart = v.hasWire(e)
	day := func(t time.Time) string { return t.Local().Format("Monday 2 January 2006") }
	if v.out.terminal && day(e.Time) != day(cmp.Or(v.previous, time.Now())) {
		v.out.line(v.out.faint("── " + day(e.Time)))
	}
}

func (v *logView) hasWire(e store.Entry) bool {
	return v.wire && e.Direction == "" && (e.Params != nil || e.Wire != nil || e.Stderr != "" || e.Truncated)
}

// cells are the server, the client, and what happened.
func (v *logView) cells(e store.Entry) (cells [4]string) {
	if !v.named {
		cells[0] = v.out.bold(cell(e.Server))
	}
	cells[1] = v.out.faint(cell(e.Client))
	if e.Direction == "" {
		cells[2], cells[3] = cell(cmp.Or(e.Tool, e.Method)), v.outcome(e)
	}
	return cells
}

// outcome never gives a blocked call a class: the server did not see it.
func (v *logView) outcome(e store.Entry) string {
	if e.Blocked {
		return v.out.faint("· not sent")
	}
	text := palette.Of(e.Class).Glyph + " " + strings.ReplaceAll(cell(e.Class), "_", " ")
	if e.Class != string(fault.OK) && e.HTTPStatus >= 300 {
		text += " " + strconv.Itoa(e.HTTPStatus)
	}
	return v.out.tinted(colours().Class(e.Class), text)
}

// row is the time and the first n cells. Off a terminal each line has its
// date, since it may be read alone.
func (v *logView) row(e store.Entry, n int) string {
	layout := time.DateTime
	if v.out.terminal {
		layout = time.TimeOnly
	}
	row, cells := v.out.faint(e.Time.Local().Format(layout)), v.cells(e)
	for i, text := range cells[:n] {
		if v.widths[i] > 0 {
			row += gap + pad(text, v.widths[i])
		}
	}
	return row
}

func (v *logView) call(e store.Entry) {
	took := ""
	if !e.Blocked {
		took = tookMS(e.MS)
	}
	p, row, why := v.out, v.row(e, len(v.widths))+gap+v.out.faint(fmt.Sprintf("%7s", took)), v.why(e)
	if p.width == 0 || ansi.StringWidth(row+gap+why) <= p.width {
		p.line(strings.TrimRight(row+gap+why, " "))
	} else if p.line(strings.TrimRight(row, " ")); why != "" {
		p.paragraph(strings.Repeat(" ", len(time.TimeOnly))+gap+p.faint("└ "), why)
	}
	if v.hasWire(e) {
		v.callWire(e)
	}
}

// A reason is why a call to a tool failed. All blocked calls have the same,
// though their sentences count down.
type reason struct{ tool, text string }

// why is what went wrong. On a terminal, a server's like failures in a row say it once.
func (v *logView) why(e store.Entry) string {
	text := cell(cmp.Or(e.Text, e.Summary))
	latest := reason{e.Tool, text}
	if e.Blocked {
		latest.text = "not sent"
	}
	again := v.reasons[e.ServerID] == latest
	if v.reasons[e.ServerID] = latest; again && v.out.terminal && !v.wire {
		return ""
	}
	return text
}

func (v *logView) callWire(e store.Entry) {
	var exchanges []gateway.Exchange
	_ = json.Unmarshal(e.Wire, &exchanges) // without any, the params stand in
	if len(exchanges) == 0 && e.Params != nil {
		v.out.line(gap + v.out.faint("params"))
		v.out.wireBody(string(e.Params))
	}
	v.out.exchanges(exchanges)
	if e.Stderr != "" {
		v.out.line(gap + v.out.faint("stderr"))
		v.out.quote(e.Stderr)
	}
	if e.Truncated {
		v.out.line(gap + v.out.faint("Some of it was too long to keep."))
	}
}

func (v *logView) frame(e store.Entry) {
	p, body := v.out, string(e.Frame)
	_ = json.Unmarshal(e.Frame, &body) // a frame that was not JSON is kept as a string
	row := v.row(e, 2) + gap + p.accent(cell(e.Direction))
	switch {
	case e.Frame == nil:
		p.line(row + gap + p.faint("(its content was not kept)"))
	case p.width == 0 || ansi.StringWidth(row+gap+body) <= p.width:
		p.line(row + gap + wireLine(body))
	default:
		p.line(row)
		p.wireBody(body)
	}
}
