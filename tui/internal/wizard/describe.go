package wizard

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpknock/mcpknock/internal/cmdline"
	"github.com/mcpknock/mcpknock/internal/redact"
	"github.com/mcpknock/mcpknock/store"
)

// describe lists all that a masked server would send or run.
func describe(s store.Server) []note {
	words := slices.Clone(s.Command)
	for i, word := range words {
		words[i] = visible(word)
	}
	notes := []note{{toneCode, cmp.Or(cmdline.Join(words...), s.URL)}}
	add := func(label, value string) {
		if value != "" {
			notes = append(notes, note{toneDetail, label + visible(value)})
		}
	}
	add("Authorization: Bearer ", s.Bearer)
	add("Authorization: Basic ", s.Basic)
	for _, group := range []struct {
		values        map[string]string
		before, after string
	}{{s.Headers, "", ": "}, {s.Query, "?", "="}, {s.Env, "", "="}} {
		for _, name := range slices.Sorted(maps.Keys(group.values)) {
			add("", group.before+name+group.after+group.values[name])
		}
	}
	add("In the folder ", s.Dir)
	if s.OAuth.Flow != "" {
		add("", "Signs in with OAuth")
	}
	return notes
}

// visible spells out the characters that a terminal would not show.
func visible(text string) string {
	if redact.Clean(text) == text && !strings.ContainsAny(text, "\n\t") {
		return text
	}
	return strings.Trim(strconv.Quote(text), `"`)
}
