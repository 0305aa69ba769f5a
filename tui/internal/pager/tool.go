package pager

import (
	"encoding/json"
	"strings"

	"github.com/mcpknock/mcpknock/internal/gateway"
	"github.com/mcpknock/mcpknock/internal/schema"
)

// Tool is a tool in full: what it says of itself, takes and returns.
func Tool(t gateway.Tool) *Document {
	var b builder
	name := []phrase{{strong, t.Name}}
	if t.Destructive {
		name = append(name, phrase{bad, "  destructive"})
	} else if t.ReadOnly {
		name = append(name, phrase{good, "  read-only"})
	}
	if t.Title != "" && t.Title != t.Name {
		name = append(name, phrase{muted, "  " + t.Title})
	}
	b.say(line{hang: step}, name...)
	b.prose(line{indent: step}, strings.TrimSpace(t.Description))
	if problem := schema.Lint(t.InputSchema); problem != "" {
		b.gap()
		b.say(line{hang: step}, phrase{warn, "▲ A strict client would refuse this tool: " + problem + "."})
	}
	b.params("Arguments", schema.Params(t.InputSchema))
	b.params("Returns", schema.Params(t.OutputSchema))
	var listed struct{ Annotations json.RawMessage }
	// A tool that cannot be read has no hints to show.
	_ = json.Unmarshal(t.Raw, &listed)
	b.section("Hints", listed.Annotations)
	b.section("Input schema", t.InputSchema)
	b.section("Output schema", t.OutputSchema)
	return b.done()
}

func (b *builder) section(title string, raw json.RawMessage) {
	if len(raw) > 0 && string(raw) != "null" {
		b.heading(title)
		b.value(line{indent: step}, raw)
	}
}

func (b *builder) params(title string, params []schema.Param) {
	if len(params) > 0 {
		b.heading(title)
	}
	for _, p := range params {
		traits := "  " + p.Type
		if p.Required {
			traits += ", required"
		}
		if len(p.Default) > 0 {
			traits += ", default " + string(p.Default)
		}
		b.say(line{indent: step, hang: step}, phrase{accent, p.Name}, phrase{muted, traits})
		b.prose(line{indent: 2 * step}, strings.TrimSpace(p.Description))
		if len(p.Enum) > 0 {
			b.say(line{indent: 2 * step}, phrase{muted, "One of: "}, phrase{plain, strings.Join(p.Enum, ", ")})
		}
	}
}
