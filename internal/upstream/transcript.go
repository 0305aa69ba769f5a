package upstream

import (
	"net/http"

	"github.com/mcpknock/mcpknock/internal/rpc"
)

// Post is a message with the protocol's headers for it.
type Post struct {
	Header  http.Header
	Message *rpc.Message
}

// Transcript is what a new session would post to make one request, for those
// who want to make it by hand.
func Transcript(version string, r Request) []Post {
	s := &Session{}
	var posts []Post
	if version != rpc.Modern {
		hello := s.initializeRequest(version)
		s.info.Protocol = version
		posts = []Post{{hello.header, hello.Message}, {s.protocolHeader(), &rpc.Message{Method: rpc.Initialized}}}
	}
	s.info.Protocol = version
	out := s.outgoing(r)
	return append(posts, Post{out.header, out.Message})
}
