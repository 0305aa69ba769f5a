package syntax

import "bytes"

// Block is a part of an input that may be a config.
type Block struct {
	Text []byte
	Line int // where it starts in the input
}

// Blocks gives the insides of Markdown code fences, also those in a list or a
// quotation, or the whole text if it has none. Lines end with a line feed.
func Blocks(text []byte) []Block {
	text = plainLines(text)
	whole := []Block{{text, 1}}
	if !bytes.Contains(text, []byte("```")) && !bytes.Contains(text, []byte("~~~")) {
		return whole
	}
	blocks, start := fenced(text)
	if len(blocks) == 0 || start < 0 {
		return whole
	}
	return blocks
}

func fenced(text []byte) (blocks []Block, start int) {
	var open *fence
	number := 0
	for line := range bytes.Lines(text) {
		number++
		f, isFence := readFence(line)
		switch {
		case open == nil && isFence:
			open = &f
			blocks = append(blocks, Block{Line: number + 1})
		case open == nil:
		case isFence && f.closes(*open):
			open = nil
		default:
			b := &blocks[len(blocks)-1]
			b.Text = append(b.Text, open.strip(line)...)
		}
	}
	return blocks, 0
}

type fence struct {
	margin []byte // the indentation, quotation marks and list marker before it
	marks  []byte
	info   []byte
}

func readFence(line []byte) (fence, bool) {
	rest := bytes.TrimLeftFunc(line, func(c rune) bool { return isSpace(c) || bytes.ContainsRune([]byte(">-*+.)0123456789"), c) })
	if !bytes.HasPrefix(rest, []byte("```")) && !bytes.HasPrefix(rest, []byte("~~~")) {
		return fence{}, false
	}
	info := bytes.TrimLeft(rest, string(rest[:1]))
	f := fence{line[:len(line)-len(rest)], rest[:len(rest)-len(info)], bytes.TrimFunc(info, isSpace)}
	return f, !bytes.Contains(info, []byte("`"))
}

func (f fence) closes(open fence) bool {
	return len(f.info) == 0 && bytes.HasPrefix(f.marks, open.marks)
}

// strip takes the fence's margin off a line inside it.
func (f fence) strip(line []byte) []byte {
	quoted := bytes.LastIndexByte(f.margin, '>') + 1
	for range bytes.Count(f.margin, []byte(">")) {
		if rest, ok := bytes.CutPrefix(bytes.TrimLeft(line, " \t"), []byte(">")); ok {
			line = rest
		}
	}
	for range f.margin[quoted:] {
		if len(line) == 0 || line[0] != ' ' {
			break
		}
		line = line[1:]
	}
	return line
}
