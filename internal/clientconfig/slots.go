package clientconfig

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpknock/mcpknock/internal/redact"
	"github.com/mcpknock/mcpknock/store"
)

// slot is the place of one value in a server.
type slot struct {
	kind slotKind
	// name is that of a header, parameter or variable, or an argument's number.
	name string
	// after is the word before an argument.
	after string
}

// slotKind is how a place is named to the user.
type slotKind string

const (
	inURL          slotKind = "URL"
	inBearer       slotKind = "header Authorization"
	inBasic        slotKind = "user and password"
	inHeader       slotKind = "header"
	inQuery        slotKind = "query parameter"
	inCommand      slotKind = "command"
	inArgument     slotKind = "argument"
	inVariable     slotKind = "variable"
	inClientID     slotKind = "client ID"
	inClientSecret slotKind = "client secret"
	inPath         slotKind = "path of the"
)

func (at slot) String() string {
	return strings.TrimSpace(string(at.kind) + " " + redact.Line(at.name, 60))
}

// changeValues is a copy of s with each value changed, always in the same order.
func changeValues(s store.Server, change func(at slot, value string) string) store.Server {
	s = s.Clone()
	field := func(kind slotKind, name string, value *string) {
		if *value != "" {
			*value = change(slot{kind: kind, name: name}, *value)
		}
	}
	each := func(kind slotKind, m map[string]string) {
		for _, name := range slices.Sorted(maps.Keys(m)) {
			m[name] = change(slot{kind: kind, name: name}, m[name])
		}
	}
	field(inURL, "", &s.URL)
	field(inBearer, "", &s.Bearer)
	field(inBasic, "", &s.Basic)
	each(inHeader, s.Headers)
	each(inQuery, s.Query)
	at := slot{kind: inCommand}
	for i, word := range s.Command {
		s.Command[i] = change(at, word)
		at = slot{kind: inArgument, name: strconv.Itoa(i + 1), after: word}
	}
	each(inVariable, s.Env)
	field(inClientID, "", &s.OAuth.ClientID)
	field(inClientSecret, "", &s.OAuth.ClientSecret)
	field(inPath, "working folder", &s.Dir)
	field(inPath, "CA file", &s.CAFile)
	field(inPath, "client certificate", &s.ClientCert)
	field(inPath, "client key", &s.ClientKey)
	return s
}

// markerEdge stands on both sides of a question's number. No value may hold it.
const markerEdge = "\x00"

func marker(question int) string { return markerEdge + strconv.Itoa(question) + markerEdge }

// fill replaces each marker in s.
func fill(s store.Server, answer func(question int) string) store.Server {
	return changeValues(s, func(_ slot, value string) string {
		parts := strings.Split(value, markerEdge)
		for i := 1; i < len(parts); i += 2 {
			question, _ := strconv.Atoi(parts[i]) // marker wrote it
			parts[i] = answer(question)
		}
		return strings.Join(parts, "")
	})
}
