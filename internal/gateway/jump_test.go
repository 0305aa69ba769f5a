package gateway

import (
	"testing"
	"time"

	"github.com/mcpknock/mcpknock/store"
)

func TestAClockThatJumpsCostsOneRenewalAndNoCall(t *testing.T) {
	const years = 10 * 365 * 24 * time.Hour
	for name, jump := range map[string]time.Duration{"forward": years, "back": -years} {
		t.Run(name, func(t *testing.T) {
			w, issuer, _ := protected(t)
			w.keep(w.signIn(store.OAuth{}))
			w.call("", "echo")
			w.elapsed.Add(int64(jump))
			issuer.ExpireTokens()
			w.call("", "echo")
			w.call("", "search_notes")
			if issuer.Refreshes() != 1 {
				t.Errorf("%d refreshes", issuer.Refreshes())
			}
			if calls := w.journal(); len(calls) != 3 || calls[2].Tool != "search_notes" || calls[1].MS < 0 {
				t.Errorf("the journal has %+v", calls)
			}
		})
	}
}
