package syntax

import "bytes"

// dedent takes off the margin that all lines share, comments aside.
func dedent(text []byte) []byte {
	var margin []byte
	seen := false
	for line := range bytes.Lines(text) {
		body := bytes.TrimLeftFunc(line, isSpace)
		if len(body) == 0 || body[0] == '#' {
			continue
		}
		if !seen {
			margin, seen = line[:len(line)-len(body)], true
		}
		shared := 0
		for shared < min(len(margin), len(line)) && margin[shared] == line[shared] {
			shared++
		}
		// Trimming keeps a space of several bytes from being cut in two.
		margin = margin[:shared-len(bytes.TrimLeftFunc(margin[:shared], isSpace))]
		if len(margin) == 0 {
			return text
		}
	}
	out := make([]byte, 0, len(text))
	for line := range bytes.Lines(text) {
		out = append(out, bytes.TrimPrefix(line, margin)...)
	}
	return out
}

// parseTabbedYAML reads YAML that is indented with tabs. A stray tab among
// spaces is taken only if just one usual width fits; if not, refusal stands.
func parseTabbedYAML(text []byte, line int, refusal error) (*Node, error) {
	width := tabWidth(text)
	n, err := parseYAML(expandTabs(text, width), line)
	if err == nil || width == 2 {
		return n, err
	}
	var fits []*Node
	for width /= 2; width >= 2; width /= 2 {
		if n, err := parseYAML(expandTabs(text, width), line); err == nil {
			fits = append(fits, n)
		}
	}
	if len(fits) != 1 {
		return nil, refusal
	}
	return fits[0], nil
}

// tabWidth rests on how editors mix tabs and spaces: they fill up with spaces
// only what is less than a tab.
func tabWidth(text []byte) int {
	width := 2
	for line := range bytes.Lines(text) {
		line = bytes.TrimLeft(line, "\t")
		body := bytes.TrimLeft(line, " ")
		for width < 8 && len(line)-len(body) >= width && !isBlank(body) {
			width *= 2
		}
	}
	return width
}

func expandTabs(text []byte, width int) []byte {
	out := make([]byte, 0, len(text))
	for line := range bytes.Lines(text) {
		for column := 0; len(line) > 0 && (line[0] == ' ' || line[0] == '\t'); line = line[1:] {
			step := 1
			if line[0] == '\t' {
				step = width - column%width
			}
			out = append(out, "        "[:step]...)
			column += step
		}
		out = append(out, line...)
	}
	return out
}
