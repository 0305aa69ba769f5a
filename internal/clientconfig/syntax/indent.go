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

// expandTabs turns indenting tabs into spaces. An editor that mixes the two
// fills up with spaces what is less than a tab, which tells how wide a tab is.
func expandTabs(text []byte) []byte {
	width := 2
	for line := range bytes.Lines(text) {
		line = bytes.TrimLeft(line, "\t")
		body := bytes.TrimLeft(line, " ")
		for width < 8 && len(line)-len(body) >= width && !isBlank(body) {
			width *= 2
		}
	}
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
