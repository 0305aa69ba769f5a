package redact

import (
	"cmp"
	"slices"
	"strings"
)

// span is the bytes from start up to end of some text.
type span struct{ start, end int }

func shift(spans []span, by int) []span {
	for i := range spans {
		spans[i].start += by
		spans[i].end += by
	}
	return spans
}

// merge sorts spans and joins those that overlap, so that no piece of one
// secret is left beside the mask of another.
func merge(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var merged []span
	for _, s := range spans {
		switch last := len(merged) - 1; {
		case s.start >= s.end:
		case last >= 0 && s.start < merged[last].end:
			merged[last].end = max(merged[last].end, s.end)
		default:
			merged = append(merged, s)
		}
	}
	return merged
}

func replaceSpans(s string, spans []span, replace Replacer) string {
	if len(spans) == 0 {
		return s
	}
	var out strings.Builder
	done := 0
	for _, at := range merge(spans) {
		out.WriteString(s[done:at.start])
		out.WriteString(replace(s[at.start:at.end]))
		done = at.end
	}
	out.WriteString(s[done:])
	return out.String()
}
