package syntax

import "bytes"

// Sniff reads a block in whichever syntax it is written in.
func Sniff(b Block) (*Node, error) {
	text, line := plainLines(b.Text), max(b.Line, 1)
	if t := bytes.TrimFunc(text, isSpace); len(t) > 0 && (t[0] == '{' || t[0] == '"' || t[0] == '/' || t[0] >= 0x80) {
		return parsePastedJSON(text, line)
	}
	for _, parse := range []func([]byte, int) (*Node, error){parseTOML, parseYAML} {
		if n, err := parse(text, line); err == nil && len(n.Members())+len(n.Items()) > 0 {
			return n, nil
		}
	}
	return nil, ErrNotConfig
}
