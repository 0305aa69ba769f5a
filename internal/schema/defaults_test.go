package schema

import (
	"encoding/json"
	"testing"
)

func TestDefaultsFillOnlyWhatIsLeftOut(t *testing.T) {
	const form = `{"properties":{"copies":{"default":9007199254740993},"draft":{"default":false},"title":{"type":"string"}}}`
	for _, c := range []struct{ name, schema, answers, want string }{
		{"no answers", form, ``, `{"copies":9007199254740993,"draft":false}`},
		{"a zero is an answer", form, `{"copies":0,"title":""}`, `{"copies":0,"draft":false,"title":""}`},
		{"a null is an answer", form, `{"copies":null}`, `{"copies":null,"draft":false}`},
		{"no schema", ``, `{"title":"a"}`, `{"title":"a"}`},
		{"nothing at all", ``, ``, `{}`},
	} {
		if got := WithDefaults(json.RawMessage(c.schema), json.RawMessage(c.answers)); string(got) != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
