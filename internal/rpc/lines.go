package rpc

import (
	"bufio"
	"bytes"
	"io"
)

// Lines reads lines of bounded length.
type Lines struct {
	// BareCR makes a lone carriage return end a line, as in event streams.
	BareCR bool

	r        *bufio.Reader
	limit    int
	skipping bool // the rest of a line that was too long is still to come
	afterCR  bool
}

// NewLines reads lines of at most limit bytes from r.
func NewLines(r io.Reader, limit int) *Lines {
	return &Lines{r: bufio.NewReader(r), limit: limit}
}

// Next returns the next line, without its end, in memory of its own. As soon
// as a line passes the limit, it returns that line's start with ErrTooLarge;
// the call after that goes on with the following line.
func (l *Lines) Next() ([]byte, error) {
	var line []byte
	for {
		part, ended, err := l.part()
		switch {
		case err != nil && len(line) > 0 && err == io.EOF: //nolint:errorlint // readers return io.EOF itself
			return line, nil
		case err != nil:
			return nil, err
		case l.skipping:
			l.skipping = !ended
		case len(line)+len(part) > l.limit:
			l.skipping = !ended
			return append(line[:min(len(line), 512)], part...), ErrTooLarge
		case ended:
			return bytes.TrimSuffix(append(line, part...), []byte{'\r'}), nil
		default:
			line = append(grow(line, len(part)), part...)
		}
	}
}

// grow doubles: append's gentler growth would copy a long line many times over.
func grow(b []byte, n int) []byte {
	if cap(b)-len(b) >= n {
		return b
	}
	return append(make([]byte, 0, 2*cap(b)+n), b...)
}

// part returns what is buffered, up to the next line end.
func (l *Lines) part() (part []byte, ended bool, err error) {
	if _, err := l.r.Peek(1); err != nil {
		return nil, false, err
	}
	part, _ = l.r.Peek(l.r.Buffered())
	afterCR := l.afterCR
	l.afterCR = false
	if afterCR && part[0] == '\n' {
		_, err = l.r.Discard(1)
		return nil, false, err
	}
	end := bytes.IndexByte(part, '\n')
	if end >= 0 {
		part = part[:end]
	}
	if l.BareCR {
		if cr := bytes.IndexByte(part, '\r'); cr >= 0 {
			part, end, l.afterCR = part[:cr], cr, true
		}
	}
	if end >= 0 {
		_, err = l.r.Discard(end + 1)
		return part, true, err
	}
	_, err = l.r.Discard(len(part))
	return part, false, err
}
