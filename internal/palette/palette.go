// Package palette holds the colours, and the word and shape of each class of
// outcome, so that the screens and the command line show a state the same way.
//
// Colour only repeats what the word and the shape already say.
package palette

import (
	"image/color"

	"github.com/mcpknock/mcpknock/internal/fault"
)

// Palette is the set of colours for one kind of background.
type Palette struct {
	// Accent marks the program's name, the cursor and things to type.
	Accent color.Color
	// Text and Muted are for reading; Faint is for rules and ornaments.
	Text, Muted, Faint color.Color
	// Selection is the background of the selected row.
	Selection color.Color
	// Good works, Warn wants a credential, Bad is broken, and Odd is a server
	// that answers but turns calls away.
	Good, Warn, Bad, Odd color.Color
}

// For returns the palette for a dark or a light background.
func For(dark bool) Palette {
	if dark {
		return Palette{
			Accent: rgb(0xA78BFA), Text: rgb(0xE4E4EC), Muted: rgb(0x9A9AB0), Faint: rgb(0x55556A),
			Selection: rgb(0x2B2B3A),
			Good:      rgb(0x4ADE9B), Warn: rgb(0xF5C05A), Bad: rgb(0xFF7585), Odd: rgb(0x62C6F5),
		}
	}
	return Palette{
		Accent: rgb(0x6439D8), Text: rgb(0x22222E), Muted: rgb(0x626276), Faint: rgb(0xB0B0C0),
		Selection: rgb(0xEEECF8),
		Good:      rgb(0x087548), Warn: rgb(0x8F5A00), Bad: rgb(0xD00020), Odd: rgb(0x0868A8),
	}
}

func rgb(hex uint32) color.Color {
	return color.RGBA{R: uint8(hex >> 16 & 0xFF), G: uint8(hex >> 8 & 0xFF), B: uint8(hex & 0xFF), A: 0xFF}
}

// Look is how a class reads without colour. Glyph is one cell wide.
type Look struct{ Glyph, Word string }

// Of returns the look of a class. Anything that is not a class is "unknown".
func Of(class string) Look {
	switch fault.Class(class) {
	case fault.OK:
		return Look{"●", "OK"}
	case fault.Rejected:
		return Look{"◆", "REJECTED"}
	case fault.Auth:
		return Look{"▲", "AUTH"}
	case fault.Unreachable:
		return Look{"✕", "UNREACHABLE"}
	case fault.NotMCP:
		return Look{"◇", "NOT MCP"}
	case fault.ServerError:
		return Look{"■", "SERVER ERROR"}
	case fault.Throttled:
		return Look{"▼", "THROTTLED"}
	case fault.Local:
		return Look{"!", "LOCAL ERROR"}
	case fault.Usage:
		return Look{"?", "BAD INPUT"}
	case fault.Cancelled:
		return Look{"-", "CANCELLED"}
	default:
		return Look{"○", "UNKNOWN"}
	}
}

// Class returns the colour of a class.
func (p Palette) Class(class string) color.Color {
	switch fault.Class(class) {
	case fault.OK:
		return p.Good
	case fault.Auth, fault.Throttled, fault.Usage:
		return p.Warn
	case fault.Rejected:
		return p.Odd
	case fault.Unreachable, fault.NotMCP, fault.ServerError, fault.Local:
		return p.Bad
	default:
		return p.Muted
	}
}
