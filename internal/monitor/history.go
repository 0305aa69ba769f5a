package monitor

import (
	"cmp"
	"time"

	"github.com/mcpknock/mcpknock/internal/fault"
	"github.com/mcpknock/mcpknock/store"
)

// keptCalls fills the widest sparkline.
const keptCalls = 60

// Call is a finished call, from the journal.
type Call struct {
	Time    time.Time
	Tool    string
	Class   string
	Blocked bool
	Took    time.Duration
	Text    string
}

// history is what the journal says of one server.
type history struct {
	calls []Call
	// heard is when a call last told something about the server.
	heard time.Time
}

// with adds an entry. It only ever appends, so pictures can share the slice.
func (h history) with(entry store.Entry, now time.Time) history {
	call := Call{
		Time:    entry.Time,
		Tool:    cmp.Or(entry.Tool, entry.Method),
		Class:   entry.Class,
		Blocked: entry.Blocked,
		Took:    time.Duration(entry.MS * float64(time.Millisecond)),
	}
	if entry.Class != string(fault.OK) && !entry.Blocked {
		call.Text = cmp.Or(entry.Text, entry.Summary)
	}
	h.calls = append(h.calls[max(len(h.calls)-keptCalls+1, 0):], call)

	if failure := (fault.Fault{Cause: fault.Cause(entry.Cause)}); !entry.Blocked && !failure.OwnProcess() {
		// A time in the future would outrank every knock until it came.
		h.heard = later(h.heard, earlier(entry.Time, now))
	}
	return h
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}
