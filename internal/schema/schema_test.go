package schema

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/mcpknock/mcpknock/internal/fault"
)

const notes = `{"type": "object", "$defs": {
	"colour": {"enum": ["red", "green"], "description": "A colour."},
	"node": {"type": "object", "properties": {"n": {"type": "integer"}, "next": {"$ref": "#/$defs/node"}}, "additionalProperties": false}
}, "properties": {
	"text": {"type": "string", "maxLength": 20},
	"count": {"type": "integer", "minimum": 1},
	"price": {"type": "number", "multipleOf": 0.01},
	"loud": {"type": "boolean"},
	"tags": {"type": "array", "items": {"type": "string"}, "uniqueItems": true},
	"ids": {"type": "array", "items": {"type": "integer"}, "maxItems": 3},
	"pair": {"type": "array", "prefixItems": [{"type": "string"}, {"type": "integer"}]},
	"limit": {"anyOf": [{"type": "integer", "maximum": 9}, {"type": "null"}]},
	"id": {"type": ["string", "integer"]},
	"due": {"type": "integer", "nullable": true},
	"colour": {"$ref": "#/$defs/colour"},
	"level": {"enum": [1, "2", true]},
	"tree": {"$ref": "#/$defs/node"},
	"labels": {"type": "object", "additionalProperties": {"type": "integer"}},
	"a.b": {"type": "integer"},
	"slug": {"type": "string", "pattern": "^[a-z]+$"},
	"ahead": {"type": "string", "pattern": "^(?!x)"},
	"remote": {"$ref": "https://example.com/other.json"},
	"free": {},
	"source": {"oneOf": [
		{"properties": {"kind": {"const": "file"}, "path": {"type": "string"}}, "required": ["kind", "path"]},
		{"properties": {"kind": {"const": "port"}, "port": {"type": "integer"}}, "required": ["kind", "port"]}]}
}}`

func TestWordsTakeTheSchemasTypes(t *testing.T) {
	for words, want := range map[string]string{
		``:                                 `{}`,
		`text=007 count=9007199254740993`:  `{"text":"007","count":9007199254740993}`,
		`text=a=<b>&"`:                     `{"text":"a=<b>&\""}`,
		`text=true loud=Yes`:               `{"text":"true","loud":true}`,
		`text= tags=`:                      `{"text":"","tags":[]}`,
		`count=007 price=.07`:              `{"count":7,"price":0.07}`,
		`count=1e3`:                        `{"count":1000}`,
		`tags=["a"]`:                       `{"tags":["a"]}`,
		`tags=1 ids=1`:                     `{"tags":["1"],"ids":[1]}`,
		`ids=1 tags=a ids=[2,3]`:           `{"ids":[1,2,3],"tags":["a"]}`,
		`pair=1 pair=1`:                    `{"pair":["1",1]}`,
		`limit=5 due=null`:                 `{"limit":5,"due":null}`,
		`limit=null id=5`:                  `{"limit":null,"id":5}`,
		`id=05 colour=red`:                 `{"id":"05","colour":"red"}`,
		`level=1`:                          `{"level":1}`,
		`level=2`:                          `{"level":"2"}`,
		`tree.n=1 tree.next.n=2`:           `{"tree":{"n":1,"next":{"n":2}}}`,
		`tree={"n":12345678901234567890}`:  `{"tree":{"n":12345678901234567890}}`,
		`labels.app.io/x=1 a.b=2 c.d=3`:    `{"labels":{"app.io/x":1},"a.b":2,"c.d":"3"}`,
		`ahead=x remote=y`:                 `{"ahead":"x","remote":"y"}`,
		`free=[1] extra=1`:                 `{"free":[1],"extra":"1"}`,
		`source.kind=port source.port=443`: `{"source":{"kind":"port","port":443}}`,
	} {
		if got, err := Arguments([]byte(notes), strings.Fields(words)); err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v; want %s", words, got, err, want)
		}
	}
}

func TestErrorsNameTheArgumentAndNeverItsValue(t *testing.T) {
	const (
		required = `{"properties": {"old_text": {}, "new_text": {}}, "required": ["old_text", "new_text"]}`
		either   = `{"anyOf": [{"required": ["id"]}, {"required": ["name"]}]}`
		branch   = `{"if": {"required": ["a"]}, "then": {"required": ["b"]}, "not": {"required": ["c"]}, "dependentRequired": {"d": ["e"]}}`
	)
	for _, c := range []struct{ schema, words, want string }{
		{notes, `count=many`, "The argument count must be an integer."},
		{notes, `count=1.5`, "The argument count must be an integer."},
		{notes, `count=0`, "The argument count must be at least 1."},
		{notes, `price=0.001`, "The argument price must be a multiple of 0.01."},
		{notes, `price=NaN`, "The argument price must be a number."},
		{notes, `loud=maybe`, "The argument loud must be true or false."},
		{notes, `text=` + strings.Repeat("é", 21), "The argument text must have at most 20 characters."},
		{notes, `tags=[a,b]`, "The argument tags must be a JSON array."},
		{notes, `tags=a tags=a`, "The argument tags must not repeat an item."},
		{notes, `ids=1 ids=x`, "The argument ids[1] must be an integer."},
		{notes, `limit=x`, "The argument limit must be an integer or null."},
		{notes, `limit=10`, "The argument limit must be at most 9."},
		{notes, `colour=blue`, "The argument colour must be red or green."},
		{notes, `slug=A`, "The argument slug must match the pattern ^[a-z]+$."},
		{notes, `tree={n:1}`, "The argument tree must be a JSON object."},
		{notes, `tree.nxt=1`, "There is no argument tree.nxt: did you mean tree.next?"},
		{notes, `tree.colour=1`, "There is no argument tree.colour."},
		{notes, `tree={} tree.n=1`, "The argument tree is given both whole and in parts."},
		{notes, `source.kind=port`, "The argument source.port is required."},
		{notes, `source.kind=disk`, "The argument source.kind must be file or port."},
		{notes, `text=a text=b`, "The argument text is given more than once, but takes one value."},
		{notes, `loud`, "The argument loud has no value: write loud=VALUE."},
		{notes, `text=a sk-secret`, "Argument 2 is not written as KEY=VALUE."},
		{notes, `=a`, "Argument 1 is not written as KEY=VALUE."},
		{required, ``, "The arguments old_text and new_text are required."},
		{required, `new_text=a`, "The argument old_text is required."},
		{required, `new_text=a oldtext=b`, "There is no argument oldtext: did you mean old_text?"},
		{either, ``, "The set of arguments needs id or name."},
		{branch, `a=1`, "The argument b is required."},
		{branch, `c=1`, "The set of arguments has a form that the schema rules out."},
		{branch, `d=1`, "The argument e is required."},
		{`{"required": ["a\u001b[2Jb"]}`, ``, "The argument ab is required."},
	} {
		_, err := Arguments([]byte(c.schema), strings.Fields(c.words))
		if f := fault.From(err); f.Class() != fault.Usage || f.Detail != c.want {
			t.Errorf("%s: got %v; want %s", c.words, err, c.want)
		}
	}
}

// doubling has 2^60 paths through it.
func doubling(keyword string) string {
	var defs strings.Builder
	for i := range 60 {
		fmt.Fprintf(&defs, `"%d": {%q: [{"$ref": "#/$defs/%d"}, {"$ref": "#/$defs/%[3]d"}]},`, i, keyword, i+1)
	}
	return `{"$defs": {` + defs.String() + `"60": {"type": "string"}}, "properties": {"a": {"$ref": "#/$defs/0"}}}`
}

func TestWhatCannotBeCheckedIsSent(t *testing.T) {
	for _, schema := range []string{
		``, `null`, `true`, `[]`, `{not json`, `{"type": "string"}`, `{"properties": 3, "required": "b"}`,
		`{"$ref": "#"}`, `{"anyOf": [{"$ref": "#"}, {"$ref": "#"}]}`, `{"not": {"$ref": "#"}}`, `{"$ref": "#/nowhere"}`,
		`{"properties": {"a": {"type": "text"}}}`,
		`{"properties": {"a": {"type": ["array", "string"], "items": {"$ref": "#/properties/a"}}}}`,
		`{"properties": {"a": {"minLength": 1e999999999}}}`,
		`{"properties": {"a": {"oneOf": [{"format": "email"}, {"format": "uri"}]}}}`,
		`{"properties": {"a": {"not": {"pattern": "(?=y)"}}}}`,
		`{"patternProperties": {"(?=a)": {}}, "additionalProperties": false}`,
		`{"$schema": "http://json-schema.org/draft-07/schema#", "definitions": {"s": {}}, "properties": {"a": {"$ref": "#/definitions/s", "maxLength": 0}}}`,
		doubling("allOf"), doubling("anyOf"),
	} {
		if got, err := Arguments([]byte(schema), []string{"a=x"}); err != nil || string(got) != `{"a":"x"}` {
			t.Errorf("%.100s: got %s, %v", schema, got, err)
		}
		Params([]byte(schema))
		Lint([]byte(schema))
	}
}

func TestParamsKeepTheSchemasOrder(t *testing.T) {
	got := Params([]byte(`{"$ref": "#/$defs/in", "$defs": {"c": {"enum": ["red", 2], "description": "A colour."}, "in": {
		"properties": {
			"z": {"type": "string", "description": "Last letter.", "default": "z"},
			"colour": {"anyOf": [{"$ref": "#/$defs/c"}, {"type": "null"}]},
			"size": {"anyOf": [{"const": "auto"}, {"type": "integer"}]},
			"a": true},
		"required": ["z"], "anyOf": [{"required": ["a"]}, {"required": ["size"]}]}}}`))
	want := []Param{
		{Name: "z", Type: "string", Description: "Last letter.", Required: true, Default: json.RawMessage(`"z"`)},
		{Name: "colour", Type: "string|number|null", Description: "A colour.", Enum: []string{"red", "2"}},
		{Name: "size", Type: "string|integer"},
		{Name: "a", Type: "any"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}
}

func TestLint(t *testing.T) {
	property := func(schema string) string { return `{"type": "object", "properties": {"a": ` + schema + `}}` }
	for schema, want := range map[string]string{
		`{"type": "object"}`:                "",
		property(`{"type": "array"}`):       "",
		property(`{"$ref": "#"}`):           "",
		property(`{"items": [true, {}]}`):   "",
		property(`{"default": {"type":1}}`): "",
		``:                                  "it has no input schema",
		`[]`:                                "its input schema is not a JSON object",
		`{"anyOf": [{"type": "string"}]}`:   `its input schema does not have "type": "object"`,
		property(`"string"`):                "its input schema has a value that is not a schema at #/properties/a",
		property(`{"required": true}`):      "its input schema has a value that is not a list of names at #/properties/a/required",
		property(`{"$ref": "#/$defs/x"}`):   "its input schema has a reference to nothing at #/properties/a/$ref",
		property(`{"$ref": "other.json"}`):  "its input schema has a reference to another document, which is not fetched, at #/properties/a/$ref",
		property(`{"anyOf": [{"type": ["null", "int"]}]}`): `its input schema has the unknown type "int" at #/properties/a/anyOf/0/type`,
	} {
		if got := Lint([]byte(schema)); got != want {
			t.Errorf("%s:\n got %q\nwant %q", schema, got, want)
		}
	}
}

func TestAnOutputSchemaIsOptionalAndNeedsAnObjectOnlyInOlderVersions(t *testing.T) {
	for schema, want := range map[string][2]string{
		``:                  {},
		`null`:              {},
		`{"type":"object"}`: {},
		`{"type":"array"}`:  {"", `its output schema does not have "type": "object"`},
		`[]`:                {"its output schema is not a JSON object", "its output schema is not a JSON object"},
	} {
		if got := [2]string{LintOutput([]byte(schema), false), LintOutput([]byte(schema), true)}; got != want {
			t.Errorf("%s: got %q, want %q", schema, got, want)
		}
	}
}

func BenchmarkLint(b *testing.B) {
	schema := []byte(strings.Replace(notes, "https://example.com/other.json", "#", 1))
	b.SetBytes(int64(len(schema)))
	for b.Loop() {
		Lint(schema)
	}
}
