package schema

import (
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Defaults only: the command line is parsed later, and wins.
	for name, value := range map[string]string{"rapid.seed": "7", "rapid.checks": "3000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

var (
	plainKeywords = []string{
		`"type":"string"`, `"type":"integer"`, `"type":["number","null"]`, `"type":"array"`, `"type":"object"`,
		`"enum":[1,"a",null,[1]]`, `"const":{"a":1}`, `"minimum":2`, `"exclusiveMaximum":2`, `"multipleOf":2`,
		`"minLength":2`, `"pattern":"^a"`, `"maxItems":1`, `"uniqueItems":true`, `"required":["a"]`, `"minProperties":2`,
		`"dependentRequired":{"a":["b"]}`, `"additionalProperties":false`,
	}
	// Each @ stands for a subschema.
	nestingKeywords = []string{
		`"items":@`, `"prefixItems":[@]`, `"properties":{"a":@}`, `"patternProperties":{"^b":@}`, `"additionalProperties":@`,
		`"allOf":[@,@]`, `"anyOf":[@,@]`, `"oneOf":[@,@]`, `"not":@`, `"if":@,"then":@,"else":@`,
	}
	instances = []string{
		`null`, `true`, `1`, `2`, `2.0`, `2.5`, `""`, `"a"`, `"é"`, `"ab"`, `[]`, `[1]`, `[1,1.0]`, `["a",2]`,
		`{}`, `{"a":1}`, `{"b":"a"}`, `{"a":[1],"b":{"a":null}}`,
	}
)

func anySchema(t *rapid.T, depth int) string {
	var keywords []string
	if rapid.Bool().Draw(t, "plain") {
		keywords = append(keywords, rapid.SampledFrom(plainKeywords).Draw(t, "keyword"))
	}
	if depth > 0 && rapid.Bool().Draw(t, "nests") {
		keyword := rapid.SampledFrom(nestingKeywords).Draw(t, "keyword")
		for strings.Contains(keyword, "@") {
			keyword = strings.Replace(keyword, "@", anySchema(t, depth-1), 1)
		}
		if name, _, _ := strings.Cut(keyword, ":"); len(keywords) == 0 || !strings.HasPrefix(keywords[0], name) {
			keywords = append(keywords, keyword)
		}
	}
	return "{" + strings.Join(keywords, ",") + "}"
}

func decode[T any](t *rapid.T, data string) (v T) {
	if err := json.Unmarshal([]byte(data), &v); err != nil {
		t.Fatalf("%s: %v", data, err)
	}
	return v
}

func TestVerdictsMatchAValidatingLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		schema := anySchema(t, 3)
		reference, err := decode[*jsonschema.Schema](t, schema).Resolve(nil)
		if err != nil {
			t.Fatalf("%s: %v", schema, err)
		}
		for _, instance := range instances {
			d := newDocument([]byte(schema))
			got, want := d.check(d.root, parse([]byte(instance)), "x"), reference.Validate(decode[any](t, instance))
			if (got == nil) != (want == nil) {
				t.Fatalf("%s against %s: got %+v, want %v", instance, schema, got, want)
			}
		}
	})
}

func TestAnyTextArrivesAsTyped(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.String().Draw(t, "word")
		got, err := Arguments([]byte(`{"properties": {"a": {"type": "string"}}}`), []string{"a=" + word})
		if err != nil || !reflect.DeepEqual(decode[map[string]string](t, string(got)), map[string]string{"a": word}) {
			t.Fatalf("got %s, %v", got, err)
		}
		if again := parse(got).json(); string(again) != string(got) {
			t.Fatalf("%s was read as %s", got, again)
		}
	})
}
