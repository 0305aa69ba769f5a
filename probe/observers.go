package probe

import (
	"encoding/json"
	"sync"
)

// observers keeps the steps, and keeps the promise that Options makes: a
// command's stderr and a connection's steps arrive on goroutines of their own.
type observers struct {
	options Options

	mu     sync.Mutex
	steps  []Step
	closed bool
}

func (o *observers) notify(call func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.closed {
		call()
	}
}

func (o *observers) step(s Step) {
	o.notify(func() {
		o.steps = append(o.steps, s)
		if o.options.OnStep != nil {
			o.options.OnStep(s)
		}
	})
}

func (o *observers) stderr(line string) {
	if o.options.OnStderr != nil {
		o.notify(func() { o.options.OnStderr(line) })
	}
}

func (o *observers) list(kind string, items []json.RawMessage) {
	o.notify(func() { o.options.OnList(kind, items) })
}

// close ends the notifications and returns the steps.
func (o *observers) close() []Step {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	return o.steps
}
