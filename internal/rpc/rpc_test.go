package rpc

import (
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
)

func TestParseTellsMessagesFromOtherJSON(t *testing.T) {
	for text, want := range map[string]error{
		`{"jsonrpc":"2.0","id":1,"result":{}}`:                            nil,
		`{"jsonrpc":"2.0","id":1,"result":null}`:                          nil,
		"\ufeff" + `{"jsonrpc":"2.0","id":null,"error":{"code":-32000}}`:  nil,
		`{"id":1,"result":{}}`:                                            nil,
		`[{"jsonrpc":"2.0","method":"a"},{"jsonrpc":"2.0","method":"b"}]`: nil,
		`{"id":7,"error":"no such user"}`:                                 ErrNotMessage,
		`{"error":{"code":401}}`:                                          ErrNotMessage,
		`{"jsonrpc":"2.0","id":1}`:                                        ErrNotMessage,
		`[]`:                                                              ErrNotMessage,
		`42`:                                                              ErrNotMessage,
		`{"jsonrpc":`:                                                     ErrNotJSON,
		``:                                                                ErrNotJSON,
	} {
		if _, err := Parse([]byte(text)); !errors.Is(err, want) {
			t.Errorf("Parse(%s) = %v, want %v", text, err, want)
		}
	}
}

func TestAMessageIsWrittenAsItWasReadOnOneLine(t *testing.T) {
	messages, err := Parse([]byte("{\"jsonrpc\":\"2.0\",\"id\":9007199254740993,\"result\":{\"n\":\r\n1.10,\"s\":\"<\\n>\"},\"vendor\":[1]}"))
	if err != nil {
		t.Fatal(err)
	}
	want := `{"jsonrpc":"2.0","id":9007199254740993,"result":{"n":  1.10,"s":"<\n>"},"vendor":[1]}`
	if got := string(messages[0].Encode()); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestSniffIDFindsOnlyTheEnvelopesID(t *testing.T) {
	for text, want := range map[string]string{
		`{"jsonrpc":"2.0","id":12,"result":{"cut`: `12`,
		`{ "id": "a", "result`:                    `"a"`,
		`{"result":{"id":3,"x":`:                  ``,
		`log: {"id":3,`:                           ``,
	} {
		if got := string(SniffID([]byte(text))); got != want {
			t.Errorf("SniffID(%s) = %s, want %s", text, got, want)
		}
	}
}

func TestLinesSkipsWhatIsTooLongAndGoesOn(t *testing.T) {
	text := "one\r\n" + strings.Repeat("x", 9000) + "\ntwo\rthree\n\nlast"
	for bareCR, want := range map[bool][]string{
		false: {"one", "!", "two\rthree", "", "last"},
		true:  {"one", "!", "two", "three", "", "last"},
	} {
		for _, r := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			lines := NewLines(r, 100)
			lines.BareCR = bareCR
			var got []string
			for line, err := lines.Next(); !errors.Is(err, io.EOF); line, err = lines.Next() {
				if errors.Is(err, ErrTooLarge) {
					line = []byte("!")
				}
				got = append(got, string(line))
			}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("BareCR %v: got %q, want %q", bareCR, got, want)
			}
		}
	}
}

func FuzzMembersAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		`{}`, ` { "a" : [1, {"b": "}"}] , "c\"": "\\", "d": "\\\"" } `, `{"a":1,"a":2}`, `[1,"]",[],{}]`, `[ ]`, `{"a":`, `{"`, `[,`, `{"\u00e9":null}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		members, elements := Members(data), Elements(data)
		var object Object
		if json.Unmarshal(data, &object) == nil && strings.ToValidUTF8(string(data), "") == string(data) && !reflect.DeepEqual(members, object) {
			t.Errorf("Members = %q, want %q", members, object)
		}
		var array []json.RawMessage
		if json.Unmarshal(data, &array) == nil && !reflect.DeepEqual(elements, array) {
			t.Errorf("Elements = %q, want %q", elements, array)
		}
		if messages, err := Parse(data); err == nil && !json.Valid(messages[0].Encode()) {
			t.Errorf("%q is written as invalid JSON", data)
		}
	})
}
