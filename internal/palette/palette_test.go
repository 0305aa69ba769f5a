package palette

import (
	"image/color"
	"math"
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"github.com/mcpknock/mcpknock/internal/fault"
)

func TestEveryClassHasItsOwnWordAndShape(t *testing.T) {
	owners := map[string]fault.Class{}
	for _, class := range append(fault.Classes(), fault.OK, "unknown") {
		look := Of(string(class))
		for _, sign := range []string{look.Glyph, look.Word} {
			if other, taken := owners[sign]; taken {
				t.Errorf("%s and %s share %q", class, other, sign)
			}
			owners[sign] = class
		}
		if width := ansi.StringWidth(look.Glyph); width != 1 {
			t.Errorf("the glyph of %s is %d cells wide", class, width)
		}
		if strings.Contains(look.Word, "UNREACHABLE") != (class == fault.Unreachable) {
			t.Errorf("%s reads %q", class, look.Word)
		}
	}
}

func TestTextIsReadableOnBothBackgrounds(t *testing.T) {
	const enough = 4.5 // WCAG's level AA for body text
	for dark, ground := range map[bool]color.Color{true: rgb(0x1E1E1E), false: color.White} {
		p := For(dark)
		for _, ink := range []color.Color{p.Accent, p.Text, p.Muted, p.Good, p.Warn, p.Bad, p.Odd} {
			for _, paper := range []color.Color{ground, p.Selection} {
				a, b := luminance(ink)+0.05, luminance(paper)+0.05
				if ratio := max(a, b) / min(a, b); ratio < enough {
					t.Errorf("%v on %v has a contrast of %.1f", ink, paper, ratio)
				}
			}
		}
	}
}

func TestHuesSurviveIn256Colours(t *testing.T) {
	for _, dark := range []bool{true, false} {
		p, seen := For(dark), map[color.Color]bool{}
		for _, hue := range []color.Color{p.Accent, p.Good, p.Warn, p.Bad, p.Odd} {
			shown := colorprofile.ANSI256.Convert(hue)
			if r, g, b, _ := shown.RGBA(); r == g && g == b || seen[shown] {
				t.Errorf("%v becomes %v, which is a grey or another hue's", hue, shown)
			}
			seen[shown] = true
		}
	}
}

func luminance(c color.Color) float64 {
	linear := func(channel uint32) float64 { return math.Pow((float64(channel)/0xFFFF+0.055)/1.055, 2.4) }
	r, g, b, _ := c.RGBA()
	return 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b)
}
