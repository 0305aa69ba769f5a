package calls

import (
	"context"
	"slices"
	"time"

	"github.com/mcpknock/mcpknock/internal/fault"
	"github.com/mcpknock/mcpknock/store"
)

const (
	// kept is how many calls the tab holds. The log command reads further back.
	kept = 1000
	// lookEvery feels immediate, and a look that finds nothing costs one stat.
	lookEvery = 150 * time.Millisecond
)

// news is the calls since the last news, oldest first, or why there are none.
type news struct {
	// feed tells this tab's news from that of a workbench that has just closed.
	feed    chan news
	entries []store.Entry
	problem *fault.Fault
}

// follow sends the server's latest calls and then each new one, until ctx ends.
// A journal that cannot be read is tried again.
func follow(ctx context.Context, st *store.Store, server string, feed chan news) {
	r := reader{store: st, server: server}
	defer r.close()
	ticker := time.NewTicker(lookEvery)
	defer ticker.Stop()
	for first, failing := true, false; ; first = false {
		entries, err := r.next()
		if first || len(entries) > 0 || failing != (err != nil) {
			select {
			case feed <- news{feed, entries, fault.From(err)}:
			case <-ctx.Done():
			}
		}
		failing = err != nil
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

type reader struct {
	store    *store.Store
	server   string
	follower *store.Follower
}

func (r *reader) next() (entries []store.Entry, err error) {
	if r.follower != nil {
		entries, err = r.follower.Next()
		return slices.Clip(entries[max(len(entries)-kept, 0):]), err
	}
	s, err := r.store.Get(r.server)
	if err != nil {
		return nil, err
	}
	entries, r.follower, err = r.store.Tail(s.ID, kept, false)
	return entries, err
}

func (r *reader) close() {
	if r.follower != nil {
		r.follower.Close()
	}
}
