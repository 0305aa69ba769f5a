package schema

import "testing"

func TestCheckSaysWhatIsWrongAndWhatItCouldNotCheck(t *testing.T) {
	for _, c := range []struct {
		schema, value, problem string
		checked                bool
	}{
		{`{"properties":{"a":{"items":{"type":"number"}}}}`, `{"a":[1,"x"]}`, "a[1] must be a number.", true},
		{`{"required":["a"]}`, `{}`, "a is required.", true},
		{`{"additionalProperties":false}`, `{"b":1}`, "b is not in the schema.", true},
		{`{"type":"array"}`, `{}`, "The value must be a JSON array.", true},
		{`{"type":"string","format":"uri"}`, `"x"`, "", true},
		{`{"pattern":"^(?!x)"}`, `"x"`, "", false},
		{`{"$ref":"#"}`, `1`, "", false},
		{`{`, `1`, "", false},
	} {
		if problem, checked := Check([]byte(c.schema), []byte(c.value)); problem != c.problem || checked != c.checked {
			t.Errorf("%s against %s: %q, %v", c.value, c.schema, problem, checked)
		}
	}
}
