package redact

import (
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestCleanLeavesOnlyText(t *testing.T) {
	for in, want := range map[string]string{
		"plain\ttext\nnaïve 日本語 👩‍💻":                   "plain\ttext\nnaïve 日本語 👩‍💻",
		"canary\x1b]0;title\x07\x1b[2Jy":               "canaryy",
		"\x1b[1;31mred\x1b[0m":                         "red",
		"\x1b]8;;http://x\x1b\\link\x1b]8;;\x1b\\":     "link",
		"a\x1bP+q544e\x1b\\b\x1bcc":                    "abc",
		"a\u009b2Jb\u009d0;title\u009cc":               "abc",
		"\x1b]never ended, so the words are all there": "never ended, so the words are all there",
		"one\r\ntwo\x00\x08\x7f":                       "one\ntwo",
		"txt.\u202eexe\u2066":                          "txt.exe",
		"bad\xffbyte":                                  "bad\uFFFDbyte",
	} {
		if got := Clean(in); got != want {
			t.Errorf("Clean(%q) = %q, want %q", in, got, want)
		}
	}
}

// The two should take about as long for each byte.
func BenchmarkCleanOfUnendedSequences(b *testing.B) {
	for _, n := range []int{1000, 10000} {
		text := strings.Repeat("\u0090\u009bm", n)
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Clean(text)
			}
		})
	}
}

func TestLineIsOneShortLine(t *testing.T) {
	for _, c := range []struct {
		in    string
		limit int
		want  string
	}{
		{" one\r\n\ttwo\rthree ", 0, "one two three"},
		{"exact", 5, "exact"},
		{"exactly", 5, "exac…"},
		{"日本語です", 3, "日本…"},
		{"two words", 5, "two…"},
		{"ab", 1, "…"},
	} {
		if got := Line(c.in, c.limit); got != c.want {
			t.Errorf("Line(%q, %d) = %q, want %q", c.in, c.limit, got, c.want)
		}
	}
}

func TestNoBytesGetAControlCharacterThrough(t *testing.T) {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"\x1b", "[", "]", "\x07", "\xc2", "\x9b", "\\", "m"}))
	rapid.Check(t, func(t *rapid.T) {
		in, limit := strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), ""), rapid.IntRange(1, 40).Draw(t, "limit")
		if got := Line(in, limit); !utf8.ValidString(got) || strings.ContainsFunc(got, unicode.IsControl) || utf8.RuneCountInString(got) > limit {
			t.Fatalf("Line(%q, %d) = %q", in, limit, got)
		}
		if once := Clean(in); Clean(once) != once {
			t.Fatalf("Clean(%q) = %q is not clean", in, once)
		}
	})
}
