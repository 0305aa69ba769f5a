package schema

import (
	"cmp"
	"encoding/json"
)

// Check holds any value against a schema. The problem is a sentence that names
// a place but never a value, and is empty if none was found. Without one,
// checked says whether the whole schema could be applied; "format" only
// annotates, and does not count against that.
func Check(schema, value json.RawMessage) (problem string, checked bool) {
	d, v := newDocument(schema), parse(value)
	if v == nil || !d.root.is(typeObject) && !d.root.is(typeBoolean) {
		return "", false
	}
	c := &checker{document: d}
	if p := c.value(d.root, v, ""); p != nil {
		return cmp.Or(shown(p.path), "The value") + " " + p.predicate + ".", true
	}
	return "", c.doubts == c.formats
}

// Locate finds the first thing that is certainly wrong with a tool's arguments.
// The path is written as edits[0].text, and is empty for the whole. The
// predicate, such as "must be at least 1", is empty if nothing is wrong.
func Locate(inputSchema, arguments json.RawMessage) (path, predicate string) {
	d, v := newDocument(inputSchema), parse(arguments)
	if v == nil {
		return "", "must be JSON"
	}
	if p := d.check(d.root, v, ""); p != nil {
		return p.path, p.predicate
	}
	return "", ""
}
