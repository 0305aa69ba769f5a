package proxy

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mcpknock/mcpknock/internal/gateway"
	"github.com/mcpknock/mcpknock/internal/rpc"
	"github.com/mcpknock/mcpknock/internal/upstream"
)

const (
	// A modern agent need never come back with its answers. A person who is
	// going to fill in a form has done so by then.
	longestPause = 15 * time.Minute
	// SDKs give up on a request of their own after a minute.
	longestStray = time.Minute
	// ownState marks a requestState that the proxy made.
	ownState = "mcpknock-"
)

// A conversation is one call of a modern agent, over all its rounds. The call
// stays open between them, so that it is admitted and counted once, and so that
// an older server, which asks its questions within the call, can be answered.
type conversation struct {
	cancel context.CancelCauseFunc
	pauses chan *pause
	done   chan gateway.Outcome
	// token is the progress token of the round that is running, if it has one.
	token atomic.Pointer[json.RawMessage]
}

// A pause is an input_required result that waits for the agent to call again.
type pause struct {
	result json.RawMessage
	// retry gets the params of that call.
	retry chan json.RawMessage

	// These are set once the agent has been given the result.
	conversation *conversation
	expiry       *time.Timer
}

// converse runs a round: it begins or resumes a call, and returns its outcome or
// its next question.
func (p *proxy) converse(ctx context.Context, m *rpc.Message) *rpc.Message {
	params := rpc.Members(m.Params)
	token, state := params.Object("_meta").Value("progressToken"), params.Value("requestState")
	var c *conversation
	switch paused := p.unpark(roundKey(m.Method, params, state), nil); {
	case paused != nil:
		c = paused.conversation
		c.token.Store(&token)
		paused.retry <- m.Params
	case strings.HasPrefix(rpc.Text(state), ownState):
		return rpc.Refusal(nil, rpc.CodeInvalidParams, "The call that this answers has ended. Make it again, without requestState.")
	default:
		c = p.begin(m, token)
	}
	var next *pause
	select {
	case o := <-c.done:
		return response(m.Method, o)
	case <-ctx.Done():
		c.cancel(context.Cause(ctx))
		<-c.done
		return nil
	case next = <-c.pauses:
	case next = <-p.strays:
	}
	c.token.Store(nil)
	p.park(roundKey(m.Method, params, rpc.Members(next.result).Value("requestState")), next, c)
	return &rpc.Message{Result: next.result}
}

func (p *proxy) begin(m *rpc.Message, token json.RawMessage) *conversation {
	ctx, cancel := context.WithCancelCause(p.life)
	c := &conversation{cancel: cancel, pauses: make(chan *pause), done: make(chan gateway.Outcome, 1)}
	c.token.Store(&token)
	call := gateway.Call{
		Method: m.Method, Params: m.Params,
		Round: func(ctx context.Context, result json.RawMessage) json.RawMessage { return hold(ctx, c.pauses, result) },
		Peer: upstream.Peer{
			Notify: func(n *rpc.Message) { p.notify(c.retokened(n)) },
			Ask: func(asking context.Context, question *rpc.Message) *rpc.Message {
				asking, stop := context.WithCancel(asking)
				defer stop()
				defer context.AfterFunc(ctx, stop)()
				return askInRound(asking, c.pauses, question)
			},
		},
	}
	go func() {
		defer cancel(nil)
		c.done <- p.client.Call(ctx, call)
	}()
	return c
}

// retokened makes an older server's progress that of the current round.
func (c *conversation) retokened(m *rpc.Message) *rpc.Message {
	if m.Method != rpc.Progress {
		return m
	}
	token, params := c.token.Load(), rpc.Members(m.Params)
	if token == nil || *token == nil {
		return nil
	}
	if string(params["progressToken"]) != string(*token) {
		m.Params = params.With("progressToken", *token).Encode()
	}
	return m
}

// hold offers a result to whichever round takes it, and returns the params of
// the round after that, or nil if ctx ends first.
func hold(ctx context.Context, rounds chan<- *pause, result json.RawMessage) json.RawMessage {
	paused := &pause{result: result, retry: make(chan json.RawMessage, 1)}
	select {
	case rounds <- paused:
	case <-ctx.Done():
		return nil
	}
	select {
	case params := <-paused.retry:
		return params
	case <-ctx.Done():
		return nil
	}
}

// askInRound puts an older server's question to a modern agent.
func askInRound(ctx context.Context, rounds chan<- *pause, question *rpc.Message) *rpc.Message {
	const key = "question"
	if !slices.Contains([]string{rpc.Elicit, "sampling/createMessage", "roots/list"}, question.Method) {
		return rpc.Unsupported(question.Method)
	}
	request := rpc.Object{"method": rpc.String(question.Method), "params": question.Params}
	params := hold(ctx, rounds, rpc.Object{
		"resultType": rpc.String("input_required"), "requestState": rpc.String(ownState + rand.Text()),
		"inputRequests": rpc.Object{key: request.Encode()}.Encode(),
	}.Encode())
	if answer := rpc.Members(params).Object("inputResponses").Value(key); answer != nil {
		return &rpc.Message{Result: answer}
	}
	return rpc.Refusal(nil, rpc.CodeInternal, "The client gave no answer.")
}

// roundKey is what a round has in common with the one before it.
func roundKey(method string, params rpc.Object, state json.RawMessage) string {
	mark := "state " + rpc.Text(state)
	if state == nil {
		mark = "arguments " + string(params.Object("arguments").Encode())
	}
	return strings.Join([]string{method, params.String(rpc.NameMember(method)), mark}, "\x00")
}

func (p *proxy) park(key string, paused *pause, c *conversation) {
	p.mu.Lock()
	defer p.mu.Unlock()
	paused.conversation = c
	paused.expiry = time.AfterFunc(longestPause, func() {
		if p.unpark(key, paused) != nil {
			c.cancel(nil)
		}
	})
	p.parked[key] = append(p.parked[key], paused)
}

// unpark takes a pause, or with nil the oldest one, from those under a key.
func (p *proxy) unpark(key string, which *pause) *pause {
	p.mu.Lock()
	defer p.mu.Unlock()
	all := p.parked[key]
	at := slices.IndexFunc(all, func(other *pause) bool { return which == nil || other == which })
	if at < 0 {
		return nil
	}
	paused := all[at]
	paused.expiry.Stop()
	if p.parked[key] = slices.Delete(all, at, at+1); len(all) == 1 {
		delete(p.parked, key)
	}
	return paused
}
