package gateway

import (
	"time"

	"github.com/mcpknock/mcpknock/store"
)

// slowCall is how long a call runs before other processes are told of it. A
// quicker one would be over before a panel could draw it.
const slowCall = 150 * time.Millisecond

// running shows a slow call to other processes until done is called, once.
// The tool's name must already be masked.
func (g *Gateway) running(s store.Server, tool, client string) (done func()) {
	if s.ID == "" {
		return func() {}
	}
	begun, id, name := g.now(), s.ID, s.Name
	published := make(chan func(), 1)
	timer := time.AfterFunc(slowCall, func() {
		published <- g.store.Publish(store.Entry{Time: begun, Server: name, ServerID: id, Tool: tool, Client: client})
	})
	return func() {
		if !timer.Stop() {
			withdraw := <-published
			withdraw()
		}
	}
}
