package upstream

import (
	"context"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpknock/mcpknock/internal/redact"
	"github.com/mcpknock/mcpknock/internal/rpc"
)

const (
	shownBody = 16 << 10
	// More is kept than is shown, so that a secret that straddles the cut is
	// still whole when it is masked.
	keptBody  = shownBody + 8<<10
	mostTakes = 100
)

// Exchange is one request and its reply, masked.
type Exchange struct {
	// Request is "POST URL", or the transport's name for a bare message.
	Request        string   `json:"request"`
	RequestHeaders []string `json:"request_headers,omitempty"`
	RequestBody    string   `json:"request_body,omitempty"`
	Status         int      `json:"status,omitempty"`
	ReplyHeaders   []string `json:"reply_headers,omitempty"`
	ReplyBody      string   `json:"reply_body,omitempty"`
	MS             float64  `json:"ms,omitempty"`
}

// A Tape records what is sent and received under a context. Recording is cheap;
// the masking is paid for only when the tape is read.
type Tape struct {
	mu    sync.Mutex
	takes []*take
}

type take struct {
	req            *http.Request
	resp           *http.Response
	body           []byte
	took           time.Duration
	via            string
	sent, received *rpc.Message
}

type tapeKey struct{}

// WithTape records on tape whatever is exchanged under the returned context.
// A nil tape stops the recording.
func WithTape(ctx context.Context, tape *Tape) context.Context {
	return context.WithValue(ctx, tapeKey{}, tape)
}

func tapeOf(ctx context.Context) *Tape {
	tape, _ := ctx.Value(tapeKey{}).(*Tape)
	return tape
}

// add keeps the first takes and the latest ones: the handshake, and the failure.
func (t *Tape) add(k *take) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.takes) == mostTakes {
		t.takes = slices.Delete(t.takes, mostTakes/2, mostTakes/2+1)
	}
	t.takes = append(t.takes, k)
}

func (t *Tape) frames(via string, sent, received *rpc.Message) {
	if t != nil && (sent != nil || received != nil) {
		t.add(&take{via: via, sent: sent, received: received})
	}
}

func (t *Tape) roundTrip(next http.RoundTripper, req *http.Request) (*http.Response, error) {
	k, begun := &take{req: req}, time.Now()
	t.add(k)
	resp, err := next.RoundTrip(req)
	t.mu.Lock()
	defer t.mu.Unlock()
	k.resp, k.took = resp, time.Since(begun)
	if err == nil {
		resp.Body = &tapedBody{ReadCloser: resp.Body, tape: t, take: k}
	}
	return resp, err
}

type tapedBody struct {
	io.ReadCloser
	tape *Tape
	take *take
}

func (b *tapedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.tape.mu.Lock()
	defer b.tape.mu.Unlock()
	b.take.body = append(b.take.body, p[:min(n, keptBody-len(b.take.body))]...)
	return n, err
}

// Exchanges is what has been recorded so far.
func (t *Tape) Exchanges(masker *redact.Masker) []Exchange {
	t.mu.Lock()
	defer t.mu.Unlock()
	all := make([]Exchange, len(t.takes))
	for i, k := range t.takes {
		all[i] = k.exchange(masker)
	}
	return all
}

func (k *take) exchange(masker *redact.Masker) Exchange {
	if k.req == nil {
		return Exchange{Request: k.via, RequestBody: shownMessage(k.sent, masker), ReplyBody: shownMessage(k.received, masker)}
	}
	e := Exchange{
		Request:        k.req.Method + " " + redact.Line(masker.String(k.req.URL.Redacted()), 1000),
		RequestHeaders: shownHeaders(k.req.Header, masker),
		MS:             float64(k.took.Microseconds()) / 1000,
	}
	if k.req.GetBody != nil {
		if body, err := k.req.GetBody(); err == nil {
			start, _ := io.ReadAll(io.LimitReader(body, keptBody))
			e.RequestBody = shownText(start, masker)
		}
	}
	if k.resp != nil {
		e.Status, e.ReplyHeaders, e.ReplyBody = k.resp.StatusCode, shownHeaders(k.resp.Header, masker), shownText(k.body, masker)
	}
	return e
}

func shownMessage(m *rpc.Message, masker *redact.Masker) string {
	if m == nil {
		return ""
	}
	return shownText(m.Encode(), masker)
}

func shownText(body []byte, masker *redact.Masker) string {
	text := masker.String(redact.Clean(string(body[:min(len(body), keptBody)])))
	if len(body) < keptBody {
		return text
	}
	return strings.ToValidUTF8(text[:max(0, min(shownBody, len(text)-(keptBody-shownBody)))], "") + "… (cut)"
}

// Headers that are secrets of the server's making, which no masker knows.
var grantingHeaders = []string{"Set-Cookie", "Cookie", sessionHeader}

func shownHeaders(header http.Header, masker *redact.Masker) []string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			if slices.Contains(grantingHeaders, name) {
				value = redact.Mask
			} else if scheme, _, ok := strings.Cut(value, " "); ok && name == "Authorization" && len(scheme) <= len("Negotiate") {
				value = scheme + " " + redact.Mask
			}
			lines = append(lines, redact.Line(masker.String(name+": "+value), 1000))
		}
	}
	return lines
}
