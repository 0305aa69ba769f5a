package schema

import (
	"encoding/json"

	"github.com/mcpknock/mcpknock/internal/rpc"
)

// WithDefaults is an object of answers, with the schema's default for each
// top-level field that it leaves out. It is for a form that a server elicits,
// whose defaults are the client's to apply; a tool applies its own.
func WithDefaults(formSchema, answers json.RawMessage) json.RawMessage {
	filled := rpc.Members(answers)
	for _, field := range Params(formSchema) {
		if _, given := filled[field.Name]; !given {
			filled = filled.With(field.Name, field.Default)
		}
	}
	return filled.Encode()
}
