package upstream

import (
	"bytes"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func readEvents(t *testing.T, r io.Reader) (all []string) {
	t.Helper()
	stream := newEvents(r)
	for e, err := stream.next(); err == nil; e, err = stream.next() {
		if len(bytes.TrimSpace(e.data)) == 0 || stream.retry < 0 || strings.ContainsAny(stream.lastID, "\r\n\x00") {
			t.Errorf("the event %q has the id %q and the retry %v", e.data, stream.lastID, stream.retry)
		}
		all = append(all, fmt.Sprintf("%q %q %q %v", e.name, e.data, stream.lastID, stream.retry))
	}
	return all
}

func FuzzEventsDoNotDependOnLineEndsOrPackets(f *testing.F) {
	for _, seed := range []string{
		"event: message\ndata: {}\n\n", "\ufeffdata:a\ndata\ndata: b", ": ping\n\nid: 7\nretry: 10\ndata:\n\ndata: x\n\n",
		"id: a\x00b\nretry: 99999999999999999999\ndata: x\r\n\r",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, stream string) {
		want := readEvents(t, strings.NewReader(stream))
		plain := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(stream)
		for _, end := range []string{"\n", "\r", "\r\n"} {
			slowly := iotest.OneByteReader(strings.NewReader(strings.ReplaceAll(plain, "\n", end)))
			if got := readEvents(t, slowly); !slices.Equal(got, want) {
				t.Errorf("with %q: got %s, want %s", end, got, want)
			}
		}
	})
}

func FuzzANormalURLCanBeRequestedAndStaysAsItIs(f *testing.F) {
	for _, seed := range []string{
		"example.com/mcp", " <HTTP://u:p@[::1]:80/a?b=c#d> ", "localhost:0", "//a", "https://https://a", "a/?u=http://b", "a/%zz", "a/b>#c",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		normal, err := NormalizeURL(typed)
		if err != nil {
			return
		}
		if u, err := url.Parse(normal); err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
			t.Errorf("%q cannot be requested: %v", normal, err)
		}
		if again, err := NormalizeURL(normal); again != normal {
			t.Errorf("%q changes to %q: %v", normal, again, err)
		}
	})
}
