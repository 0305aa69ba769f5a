package content

import (
	"encoding/base64"
	"reflect"
	"testing"
)

func TestText(t *testing.T) {
	png := base64.StdEncoding.EncodeToString(make([]byte, 2048))
	for name, c := range map[string]struct{ result, want string }{
		"text is untouched":       {`{"content":[{"type":"text","text":" a\u001b\n"}]}`, " a\x1b\n"},
		"a line for each part":    {`{"content":[{"text":"a"},{"text":"b\n"},{"text":"c"}]}`, "a\nb\nc"},
		"image":                   {`{"content":[{"type":"image","mimeType":"image/png","data":"` + png + `"}]}`, "[image: image/png, 2.0 KiB]"},
		"audio":                   {`{"content":[{"type":"audio","mimeType":"audio/wav","data":"YQ=="}]}`, "[audio: audio/wav, 1 B]"},
		"link":                    {`{"content":[{"type":"resource_link","uri":"n://a","name":"A"}]}`, "[link: A, n://a]"},
		"embedded text":           {`{"content":[{"type":"resource","resource":{"uri":"n://a","text":"milk"}}]}`, "milk"},
		"resource":                {`{"contents":[{"uri":"n://a","text":"milk"},{"uri":"n://b","blob":"YWJj"}]}`, "milk\n[blob: n://b, 3 B]"},
		"prompt":                  {`{"messages":[{"role":"user","content":{"text":"Hi"}},{"role":"assistant","content":[{"text":"Yes"}]}]}`, "user: Hi\nassistant: Yes"},
		"structured content only": {`{"content":[],"structuredContent":{"n":9007199254740993}}`, "{\n  \"n\": 9007199254740993\n}"},
		"text stands for it":      {`{"content":[{"text":"one"}],"structuredContent":{"n":1}}`, "one"},
		"unknown type":            {`{"content":[{"type":"hologram"}]}`, "{\n  \"type\": \"hologram\"\n}"},
		"one bad part":            {`{"content":[{"text":7},{"text":"good"}]}`, "{\n  \"text\": 7\n}\ngood"},
		"a string for a list":     {`{"content":"plain","isError":"no"}`, "plain"},
		"unknown result":          {`{"toolResult":1}`, "{\n  \"toolResult\": 1\n}"},
		"not an object":           {`42`, "42"},
		"empty":                   {`{"content":[]}`, ""},
		"null content":            {`{"content":null}`, ""},
		"no result":               {``, ""},
	} {
		if got := Parse([]byte(c.result)).Text(); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestPartsAreTyped(t *testing.T) {
	got := Parse([]byte(`{"isError":true,"structuredContent":{"a":1},"content":[
		{"type":"text","text":"no"},{"type":"image","mimeType":"image/gif","data":"YWI="}]}`))
	want := Result{
		Parts:      []Part{{Kind: Text, Text: "no"}, {Kind: Image, MIME: "image/gif", Size: 2, Data: "YWI="}},
		Structured: []byte(`{"a":1}`),
		IsError:    true,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
