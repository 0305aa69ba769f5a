package redact

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"
)

// A fuzzed secret begins with this, so that it is long enough to be masked anywhere.
const fuzzedStem = "Zq7Xw2Kd9Tm4Rb"

func FuzzASecretIsMaskedWhateverSurroundsIt(f *testing.F) {
	f.Add(`key="`, `+/= "<&>\é`, `";`)
	f.Add(`%`, `%41`, `\u00`)
	f.Add(`Zq7`, ``, `&amp;`)
	f.Fuzz(func(t *testing.T, before, end, after string) {
		secret := strings.TrimSpace(fuzzedStem + end)
		if !utf8.ValidString(secret) || strings.Contains(before+" "+after+" "+end, fuzzedStem) {
			t.Skip("it could not be sent, or the stem is not the secret's")
		}
		m := New(secret)
		for _, echo := range []string{secret, url.QueryEscape(secret), url.PathEscape(secret)} {
			text := before + echo + after
			raw, _ := json.Marshal([]string{text})
			masked := m.JSON(raw)
			if got := m.String(text) + m.String(string(raw)) + string(masked); strings.Contains(got, fuzzedStem) || !json.Valid(masked) {
				t.Errorf("%q is masked as %q", text, got)
			}
		}
	})
}

func FuzzMaskingKeepsJSONValid(f *testing.F) {
	f.Add([]byte(`{"a":"x\u0061bcdefgh","abcdefgh":12345678}`), "abcdefgh")
	f.Add([]byte(`["\"", "\\`), `", "`)
	f.Fuzz(func(t *testing.T, raw []byte, secret string) {
		if masked := New(secret).JSON(raw); json.Valid(raw) && !json.Valid(masked) {
			t.Errorf("it is masked as %q", masked)
		}
	})
}

func FuzzLookingForSecretsChangesNothing(f *testing.F) {
	f.Add("key", "https://u:p%40@a/nk_7Qw3Zr8TbV5mXc2LpH9d?key=${A:-b}&c#d")
	f.Add("--header", `Authorization: Bearer $${A} ${`)
	f.Add("CONFIG", `{"token":"abc"}`)
	f.Fuzz(func(t *testing.T, name, value string) {
		keep := func(secret string) string { return secret }
		for _, got := range []string{
			InURL(value, keep), InHeader(name, value, keep), InVariable(name, value, keep),
			InBasic(value, keep), InCredential(value, keep), InArgs([]string{name, value}, keep)[1],
		} {
			if got != value {
				t.Errorf("%q changes to %q", value, got)
			}
		}
		if clean := Clean(value); Clean(clean) != clean || !utf8.ValidString(clean) {
			t.Errorf("%q is cleaned to %q", value, clean)
		}
	})
}
