package wizard

import (
	"maps"
	"net/url"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/mcpknock/mcpknock/internal/redact"
	"github.com/mcpknock/mcpknock/store"
)

// follow moves to the URL that the probe suggested.
func (w *wizard) follow() tea.Cmd {
	s := retarget(w.server, store.Server{URL: unmask(w.found.Suggestion, w.base.URL)})
	w.target = veil(s.URL, s.Secrets())
	return w.adopt(s)
}

// unmask makes a usable URL of a suggestion, in which secrets are masked or
// missing. Within the origin, or on the way up to HTTPS, they come from the
// URL that was typed; anywhere else they are left out.
func unmask(suggestion, typed string) string {
	to, err := url.Parse(strings.ReplaceAll(suggestion, redact.Mask, url.PathEscape(redact.Mask)))
	if err != nil {
		return suggestion
	}
	from, err := url.Parse(typed)
	if err != nil || from.Host != to.Host || (from.Scheme != to.Scheme && to.Scheme != "https") {
		from = &url.URL{}
	}
	to.User = from.User

	query := to.Query()
	maps.DeleteFunc(query, func(_ string, values []string) bool {
		return strings.Contains(strings.Join(values, ""), redact.Mask)
	})
	for name := range from.Query() {
		query.Del(name)
	}
	to.RawQuery = strings.Trim(from.RawQuery+"&"+query.Encode(), "&")

	segments, known := strings.Split(to.Path, "/"), strings.Split(from.Path, "/")
	for i, segment := range segments {
		if strings.Contains(segment, redact.Mask) && i < len(known) {
			segments[i] = known[i]
		}
	}
	to.Path = strings.Join(segments, "/")
	return to.String()
}
