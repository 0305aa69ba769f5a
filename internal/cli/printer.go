package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/color"
	"io"
	"os"
	"strings"
	"syscall"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"github.com/mcpknock/mcpknock/internal/fault"
	"github.com/mcpknock/mcpknock/internal/palette"
	"github.com/mcpknock/mcpknock/internal/redact"
)

// printer writes to stdout or stderr, and knows what that stream can show.
type printer struct {
	w        io.Writer
	terminal bool
	cursor   bool // a terminal that understands escape sequences
	colour   bool
	width    int // 0 when lines may be of any length
	failed   error
}

func newPrinter(file *os.File) *printer {
	p := &printer{w: file, terminal: term.IsTerminal(file.Fd())}
	if p.terminal {
		p.cursor = os.Getenv("TERM") != "dumb" && enableEscapes(file)
		p.colour = p.cursor && os.Getenv("NO_COLOR") == ""
		p.width, _, _ = term.GetSize(file.Fd())
	}
	return p
}

func (p *printer) isFile() bool {
	file, ok := p.w.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

// Write keeps the first error for lost, so that no caller has to check.
func (p *printer) Write(b []byte) (int, error) {
	if p.failed == nil {
		_, p.failed = p.w.Write(b)
	}
	return len(b), nil
}

// lost is why output was lost. A reader that left, as head does, lost nothing.
func (p *printer) lost() error {
	if fault.Errno(p.failed) == syscall.EPIPE {
		return nil
	}
	return p.failed
}

func (p *printer) print(s string) { _, _ = io.WriteString(p, s) }

func (p *printer) line(s string) { p.print(s + "\n") }

// json prints one value. Raw messages in it keep their numbers as written.
func (p *printer) json(value any) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	if err := enc.Encode(value); err != nil {
		p.failed = err
		return
	}
	if p.terminal {
		p.print(escapeControls(buf.String()))
		return
	}
	_, _ = p.Write(buf.Bytes())
}

// orEmpty makes a nil list print as [] rather than null.
func orEmpty[T any](list []T) []T { return append([]T{}, list...) }

// escapeControls escapes the characters that JSON allows and a terminal obeys.
func escapeControls(encoded string) string {
	var b strings.Builder
	for _, r := range encoded {
		if r > '~' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// colours fills the palette's roles from the terminal's own sixteen, which suit
// its background without our asking what that is: a query can stall for seconds.
func colours() palette.Palette {
	return palette.Palette{Accent: ansi.Magenta, Good: ansi.Green, Warn: ansi.Yellow, Bad: ansi.Red, Odd: ansi.Cyan}
}

func (p *printer) styled(style ansi.Style, s string) string {
	if !p.colour || s == "" {
		return s
	}
	return style.Styled(s)
}

func (p *printer) bold(s string) string { return p.styled(ansi.Style{}.Bold(), s) }

func (p *printer) faint(s string) string { return p.styled(ansi.Style{}.Faint(), s) }

func (p *printer) accent(s string) string { return p.tinted(colours().Accent, s) }

func (p *printer) tinted(c color.Color, s string) string {
	if c == nil {
		return p.faint(s)
	}
	return p.styled(ansi.Style{}.ForegroundColor(c), s)
}

// state is a class's shape and word, as the dashboard shows them.
func (p *printer) state(class string) string {
	look := palette.Of(class)
	return p.tinted(colours().Class(class), look.Glyph+" "+look.Word)
}

// paragraph cleans text and prints it after lead, folding it under itself.
func (p *printer) paragraph(lead, text string) {
	indent := ansi.StringWidth(lead)
	text = redact.Clean(text)
	if room := p.width - indent; room >= narrowest {
		text = fold(text, room)
	}
	for line := range strings.SplitSeq(text, "\n") {
		p.line(strings.TrimRight(lead+line, " "))
		lead = strings.Repeat(" ", indent)
	}
}

// narrowest is the least room worth folding or cutting text to.
const narrowest = 20

// fold breaks lines at spaces only, so that a flag or URL can still be copied.
func fold(text string, width int) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		used := 0
		for i, word := range strings.Split(line, " ") {
			size := ansi.StringWidth(word)
			switch {
			case used > 0 && used+1+size > width:
				b.WriteByte('\n')
				used = 0
			case i > 0:
				b.WriteByte(' ')
				used++
			}
			b.WriteString(word)
			used += size
		}
	}
	return b.String()
}
