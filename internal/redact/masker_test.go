package redact

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"
)

const key = "nk_live_7Qw3Zr8TbV5mXc2LpH9dYf4G"

func TestMaskerString(t *testing.T) {
	for _, c := range []struct{ secrets, in, want string }{
		{key, "bad key " + key + ", and x" + key + "x", "bad key ••••, and x••••x"},
		{"p@ss/w0rd+1", "?k=p%40ss%2fw0rd%2B1&r=p%2540ss%252Fw0rd%252B1", "?k=••••&r=••••"},
		{"p@ss/w0rd+1", `{"k":"p@ss\/w0rd\u002B1"}`, `{"k":"••••"}`},
		{"abcd1234efgh 1234efgh5678", "abcd1234efgh5678", "••••"},
		{"test", "the latest test_tool tests test.", "the latest test_tool tests ••••."},
		{"hunter2", `Bearer%20hunter2 line\nhunter2 密码hunter2错误 hunter22`, `Bearer%20•••• line\n•••• 密码••••错误 hunter22`},
		{"postgres", "postgresql://app:postgres@db", "postgresql://app:••••@db"},
		{"a 1 401", "a server said 401 on HTTP/1.1", "a server said 401 on HTTP/1.1"},
		{"4711", "pin 4711, id 147110", "pin ••••, id 147110"},
	} {
		if got := New(strings.Fields(c.secrets)...).String(c.in); got != c.want {
			t.Errorf("masking %q in %q gave %q, want %q", c.secrets, c.in, got, c.want)
		}
	}
}

func TestANilOrEmptyMaskerMasksNothing(t *testing.T) {
	var none *Masker
	none.Add(key)
	for _, m := range []*Masker{none, New(), New("", " ", Mask)} {
		if text := `"a ` + key + Mask + `"`; m.String(text) != text || string(m.JSON([]byte(text))) != text {
			t.Errorf("%q was changed", text)
		}
	}
}

func TestMaskerJSONKeepsEveryOtherByte(t *testing.T) {
	m := New(key, "12345678")
	for in, want := range map[string]string{
		`{ "n": 9007199254740993, "e":"\u00e9", "t":"<` + key + `>\n" }`: `{ "n": 9007199254740993, "e":"\u00e9", "t":"<••••>\n" }`,
		`{"` + key + `":[12345678,"12345678"]}`:                          `{"••••":[12345678,"••••"]}`,
		`["\\","cut short ` + key:                                        `["\\","cut short ••••`,
	} {
		if got := m.JSON([]byte(in)); string(got) != want {
			t.Errorf("JSON(%s) = %s, want %s", in, got, want)
		}
	}
	if raw := []byte(`{"n":12345678,"t":"plain"}`); &m.JSON(raw)[0] != &raw[0] {
		t.Error("a message with nothing to mask was copied")
	}
}

func TestMaskerLearnsWhileItIsUsed(t *testing.T) {
	m := New()
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			secret := fmt.Sprint(key, i)
			m.Add(secret)
			if got := m.String(secret); got != Mask {
				t.Errorf("got %q", got)
			}
		})
	}
	group.Wait()
}

func quote(s string) string {
	raw, _ := json.Marshal(s)
	return string(raw)
}

func escapeEverything(s string) string {
	var out strings.Builder
	for _, unit := range utf16.Encode([]rune(s)) {
		fmt.Fprintf(&out, `\u%04X`, unit)
	}
	return `"` + out.String() + `"`
}

var anySecret = rapid.StringMatching(`[A-Z][0-9][A-Za-z0-9_./+=@:&%$"'<>\\ é😀-]{6,40}[a-z]`)

func TestNoEchoOfASecretLeaks(t *testing.T) {
	echoes := []func(string) string{
		strings.Clone, url.QueryEscape, url.PathEscape, html.EscapeString, quote,
		func(s string) string { return quote(quote(s)) },
		func(s string) string { return url.QueryEscape(url.QueryEscape(s)) },
		func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) },
		func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) },
	}
	rapid.Check(t, func(t *rapid.T) {
		secret, before, after := anySecret.Draw(t, "secret"), rapid.String().Draw(t, "before"), rapid.String().Draw(t, "after")
		m := New(secret)
		for _, echo := range echoes {
			if got := m.String(before + echo(secret) + after); strings.Contains(got, echo(secret)) || !strings.Contains(got, Mask) {
				t.Fatalf("%q is still in %q", echo(secret), got)
			}
		}
		if basic := base64.StdEncoding.EncodeToString([]byte(before + secret + after)); !strings.Contains(m.String(basic), Mask) {
			t.Fatalf("%q was not found inside %q", secret, basic)
		}
		for _, spell := range []func(string) string{quote, escapeEverything} {
			var text string
			if err := json.Unmarshal(m.JSON([]byte(spell(before+secret+after))), &text); err != nil || strings.Contains(text, secret) {
				t.Fatalf("masked JSON holds %q (%v)", text, err)
			}
		}
	})
}

func TestOrdinaryTextIsNeverGarbled(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// The short secret is inside every word, and is never a word itself.
		short := rapid.StringMatching(`[a-z]{1,7}`).Draw(t, "short")
		words := rapid.SliceOf(rapid.StringMatching(`[a-z]{1,4}`+short+`[a-z]{0,4}[.,]?|`+short+`[a-z_]{1,4}`)).Draw(t, "words")
		text := strings.Join(words, " ")
		m := New(short, anySecret.Draw(t, "secret"))
		if got := m.String(text); got != text {
			t.Fatalf("%q became %q", text, got)
		}
		if got := m.JSON([]byte(quote(text))); string(got) != quote(text) {
			t.Fatalf("%q became %s", text, got)
		}
	})
}

func BenchmarkJSONWithNothingToMask(b *testing.B) {
	raw := []byte(`{"content":[{"type":"text","text":` + quote(strings.Repeat("An ordinary <line> of 42 results.\n", 100)) + `}]}`)
	m := New(key)
	b.SetBytes(int64(len(raw)))
	for b.Loop() {
		m.JSON(raw)
	}
}
