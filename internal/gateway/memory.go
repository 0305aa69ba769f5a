package gateway

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"github.com/mcpknock/mcpknock/internal/rpc"
	"github.com/mcpknock/mcpknock/internal/upstream"
	"github.com/mcpknock/mcpknock/store"
)

// A memory is what a stored server was last seen to speak and to offer. It is
// masked, and good only for the address and credential that it was seen with.
type memory rpc.Object

// Members of a memory, beside the lists.
const (
	seenWith      = "seen_with"
	greeting      = "greeting"
	lastChallenge = "challenge"
	missingScopes = "missing_scopes"
)

func fingerprint(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// accessKey names the way in which s is reached. It is sealed, so its secrets
// enter only by the id of their entry.
func accessKey(s store.Server) string {
	s = s.Masked()
	return fingerprint(rpc.Object{
		"at":   rpc.Marshal(append([]string{s.URL, s.Dir}, s.Command...)),
		"with": rpc.Marshal([]string{s.SecretsID, s.Bearer, s.Basic}),
		"and":  rpc.Marshal([]map[string]string{s.Headers, s.Query, s.Env}),
	}.Encode())
}

func (g *Gateway) recall(s store.Server) memory {
	if s.ID == "" {
		return nil
	}
	data := g.store.Cache(s.ID)
	if !json.Valid(data) {
		return nil
	}
	if m := rpc.Members(data); m.String(seenWith) == accessKey(s) {
		return memory(m)
	}
	return nil
}

func (m memory) list(k upstream.Kind) []json.RawMessage { return rpc.Elements(m[string(k)]) }

func (m memory) detected() upstream.Detected {
	return upstream.Detected{Transport: rpc.Text(m["transport"]), Protocol: rpc.Text(m["protocol"])}
}

// note adds to what is remembered of a stored server.
func (g *Gateway) note(s store.Server, news rpc.Object) {
	m := rpc.Object(g.recall(s)).With(seenWith, rpc.String(accessKey(s)))
	for name, value := range news {
		m[name] = value
	}
	// All of it can be fetched again.
	_ = g.store.SetCache(s.ID, m.Encode())
}

func detectedNote(transport, protocol string) rpc.Object {
	return rpc.Object{"transport": rpc.String(transport), "protocol": rpc.String(protocol)}
}

func (g *Gateway) remember(s store.Server, p *Probed) {
	if p == nil || !p.OK() {
		return
	}
	news := detectedNote(p.Transport, p.Protocol)
	for kind, items := range p.lists {
		news[string(kind)] = rpc.Array(items)
	}
	g.note(s, news)
}
