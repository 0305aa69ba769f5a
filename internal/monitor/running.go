package monitor

import (
	"maps"
	"slices"
	"time"
)

// readRunning gives each call its age in whole seconds, so that a call which
// goes on is news once a second.
func (m *Monitor) readRunning(now time.Time) {
	byServer := map[string][]Call{}
	for _, entry := range m.gateway.Store().Running() {
		age := max(now.Sub(entry.Time), 0).Truncate(time.Second)
		byServer[entry.ServerID] = append(byServer[entry.ServerID], Call{Time: entry.Time, Tool: entry.Tool, Client: entry.Client, Took: age})
	}
	same := func(a, b Call) bool { return a.Time.Equal(b.Time) && a.Tool == b.Tool && a.Took == b.Took }
	if !maps.EqualFunc(m.unfinished, byServer, func(a, b []Call) bool { return slices.EqualFunc(a, b, same) }) {
		m.unfinished, m.changed = byServer, true
	}
}
