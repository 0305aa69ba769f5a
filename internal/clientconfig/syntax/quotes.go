package syntax

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const whyLegacy = "it holds text that is not UTF-8 (save the file as UTF-8)"

// straight gives the ASCII quote that c is or stands for, or 0.
func straight(c rune) rune {
	switch c {
	case '"', '“', '”', '„', '‟', '″', '«', '»', '＂':
		return '"'
	case '\'', '‘', '’', '‚':
		return '\''
	}
	return 0
}

func isCurly(c rune) bool { return c >= utf8.RuneSelf && straight(c) != 0 }

// isInvisible reports whether c has no width. Web pages put such characters
// where a long line may break.
func isInvisible(c rune) bool {
	switch c {
	case '\u200B', '\u200C', '\u200D', '\u200E', '\u200F', '\u2060', '\uFEFF', '\u00AD':
		return true
	}
	return false
}

func isSpace(c rune) bool { return unicode.IsSpace(c) || isInvisible(c) }

const whyInvisible = "an invisible character stands where a plain space is needed"

// oddCharacter is the reason to give if s starts with a character that looks
// right and is not.
func oddCharacter(s string) string {
	switch c, _ := utf8.DecodeRuneInString(s); {
	case isCurly(c):
		return "a curly quote stands where a straight one is needed"
	case c >= utf8.RuneSelf && isSpace(c):
		return whyInvisible
	}
	return ""
}

// trimInvisible leaves the inside alone, where joiners are part of emoji and
// of some scripts.
func trimInvisible(text string) string { return strings.TrimFunc(text, isInvisible) }

// cutQuoted gives the inside of the one-line string that s starts with, and
// the size of the whole, which is 0 if it is not closed.
//
// A straight quote is closed by the same one, so curly quotes inside it are
// text. Otherwise, if forgiving, the string ends at the first quote of its
// kind that is followed by the line's end or by one of followers.
func cutQuoted(s string, forgiving bool, followers string) (inside string, size int) {
	open, start := utf8.DecodeRuneInString(s)
	if open < utf8.RuneSelf {
		for i := start; i < len(s) && s[i] != '\n'; i++ {
			switch {
			case s[i] == byte(open):
				return s[start:i], i + 1
			case s[i] == '\\' && !strings.HasPrefix(s[i+1:], "\n"):
				i++
			}
		}
	}
	if !forgiving {
		return "", 0
	}
	escaped := false
	for i, c := range s[start:] {
		switch {
		case c == '\n':
			return "", 0
		case escaped:
			escaped = false
		case c == '\\':
			escaped = true
		case straight(c) == straight(open):
			end := start + i + utf8.RuneLen(c)
			if endsValue(s[end:], followers) {
				return s[start : start+i], end
			}
		}
	}
	return "", 0
}

func endsValue(rest, followers string) bool {
	rest = strings.TrimLeftFunc(rest, func(c rune) bool { return c != '\n' && isSpace(c) })
	return rest == "" || rest[0] == '\n' || strings.IndexByte(followers, rest[0]) >= 0
}

// unescape resolves JSON's escapes.
func unescape(raw string) (string, bool) {
	if strings.IndexByte(raw, '\\') < 0 {
		return raw, true
	}
	const letters, meanings = `"'\/bfnrt`, "\"'\\/\b\f\n\r\t"
	var out strings.Builder
	out.Grow(len(raw))
	for {
		before, rest, found := strings.Cut(raw, `\`)
		out.WriteString(before)
		if !found {
			return out.String(), true
		}
		c, size := utf8.DecodeRuneInString(rest)
		if i := strings.IndexRune(letters, c); i >= 0 {
			c = rune(meanings[i])
		} else if isCurly(c) {
			c = straight(c)
		} else if c, size = codePoint(raw[len(before):]); size == 0 {
			return "", false
		} else {
			size--
		}
		out.WriteRune(c)
		raw = rest[size:]
	}
}

// codePoint reads a \u escape, or the two that make a surrogate pair.
func codePoint(s string) (c rune, size int) {
	const width = len(`\u0000`)
	unit := func(s string) (rune, bool) {
		if len(s) < width || !strings.HasPrefix(s, `\u`) {
			return 0, false
		}
		n, err := strconv.ParseUint(s[2:width], 16, 16)
		return rune(n), err == nil
	}
	c, ok := unit(s)
	if !ok {
		return 0, 0
	}
	if low, ok := unit(s[width:]); ok {
		if pair := utf16.DecodeRune(c, low); pair != utf8.RuneError {
			return pair, 2 * width
		}
	}
	return c, width
}
