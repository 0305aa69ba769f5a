package syntax

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"
)

const bom = "\uFEFF"

// Encoding is how a file stores its text. The zero value is plain UTF-8.
type Encoding struct {
	marked    bool
	utf16     bool
	bigEndian bool
}

// Decode turns a file's bytes into UTF-8 with no byte order mark. Line ends
// are kept, and so are the stray bytes of a legacy code page: they do no harm
// in a comment, and the parsers name their line if they are in a value.
func Decode(data []byte) (text []byte, e Encoding, err error) {
	e = detect(data)
	text = data
	if e.utf16 {
		if text, err = e.fromUTF16(data); err != nil {
			return nil, Encoding{}, err
		}
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, Encoding{}, &Error{Why: "it is not text in UTF-8 or UTF-16"}
	}
	return bytes.TrimPrefix(text, []byte(bom)), e, nil
}

// Encode is the exact inverse of Decode.
func (e Encoding) Encode(text []byte) []byte {
	if e.marked {
		text = append([]byte(bom), text...)
	}
	if !e.utf16 {
		return text
	}
	var order binary.AppendByteOrder = binary.LittleEndian
	if e.bigEndian {
		order = binary.BigEndian
	}
	out := make([]byte, 0, 2*len(text))
	var units [2]uint16
	for _, r := range string(text) {
		for _, unit := range utf16.AppendRune(units[:0], r) {
			out = order.AppendUint16(out, unit)
		}
	}
	return out
}

func detect(data []byte) Encoding {
	switch {
	case bytes.HasPrefix(data, []byte(bom)):
		return Encoding{marked: true}
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}):
		return Encoding{marked: true, utf16: true}
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}):
		return Encoding{marked: true, utf16: true, bigEndian: true}
	}
	// UTF-8 text has no zero bytes. A config in UTF-16 is full of them, on the
	// side that tells its order, since its punctuation is ASCII.
	sample := data[:min(len(data), 4096)]
	var zeros [2]int
	for i, b := range sample {
		if b == 0 {
			zeros[i%2]++
		}
	}
	if max(zeros[0], zeros[1]) <= len(sample)/16 {
		return Encoding{}
	}
	return Encoding{utf16: true, bigEndian: zeros[0] > zeros[1]}
}

func (e Encoding) fromUTF16(data []byte) ([]byte, error) {
	var order binary.ByteOrder = binary.LittleEndian
	if e.bigEndian {
		order = binary.BigEndian
	}
	out := make([]byte, 0, len(data)/2)
	for ; len(data) >= 2; data = data[2:] {
		r := rune(order.Uint16(data))
		if utf16.IsSurrogate(r) {
			if len(data) < 4 {
				break
			}
			data = data[2:]
			if r = utf16.DecodeRune(r, rune(order.Uint16(data))); r == utf8.RuneError {
				break
			}
		}
		out = utf8.AppendRune(out, r)
	}
	if len(data) > 0 {
		return nil, &Error{Why: "it is not text, or is UTF-16 that is damaged or cut short"}
	}
	return out, nil
}
