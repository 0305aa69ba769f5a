package redact

import (
	"slices"
	"testing"
)

func TestTidy(t *testing.T) {
	for _, c := range []struct{ pasted, header, want string }{
		{" " + key + "\r\n", "", key},
		{"\uFEFF\u200b" + key + "\u00a0", "", key},
		{"bearer  " + key, "", key},
		{"“" + key + "”", "", key},
		{"'Authorization: Bearer " + key + "'", "", key},
		{`"Authorization": "Bearer ` + key + `",`, "", key},
		{"Bearer\u00a0`" + key + "`", "", key},
		{"X-API-Key:" + key, "x-api-key", key},
		{"Authorization: Bearer " + key, "Authorization", "Bearer " + key},
		{"Bearerish", "", "Bearerish"},
		{`"a", "b"`, "If-Match", `"a", "b"`},
		{`it's:pa$$ word"`, "", `it's:pa$$ word"`},
		{`"`, "", `"`},
		{` "" `, "", ""},
	} {
		if got := Tidy(c.pasted, c.header); got != c.want {
			t.Errorf("Tidy(%q, %q) = %q, want %q", c.pasted, c.header, got, c.want)
		}
	}
}

func TestPlaceholder(t *testing.T) {
	for want, values := range map[bool][]string{
		true: {
			"am_us_...e251", "sk-****abcd", "sk-proj-…9f2c", Mask, "***", "sk-...", "xxxx", "ghp_xxxxxxxxxxxxxxxxxxxx", "sk-xxx",
			"XXXXXXXX-XXXX-XXXX", "<your-api-key>", "<token>", "sk-<key>", "YOUR_API_KEY", "your-token-here", "yourApiKey",
			"Bearer YOUR_TOKEN", "Bearer <token>", "${input:api-key}", "{{API_KEY}}", "${{ secrets.KEY }}", "[REDACTED]",
			"{api_key}", "changeme", "REPLACE_ME", "paste key here", "INSERT_API_KEY", "API_KEY", "ghp_your_token",
		},
		false: {
			"", key, "Bearer " + key, "sk-proj-a9XxXk2_Lm-xxQ7", "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln", "xoxb-1-2-abc",
			"${TOKEN}", "Bearer ${YOUR_API_KEY}", "${TOKEN:-fallback}", "${secret:1}", "Bearer ${secret:12}", "${T:-${secret:1}}",
			"hunter2", "test-key", "secret", "p*ss**word", "a<b>c", "wait...what?!", "k3YoUr9your7Zq", "correct horse battery staple",
			`{"team":"a"}`, "application/json", "*/*", "1", "v2.local.abc",
		},
	} {
		for _, value := range values {
			if Placeholder(value) != want {
				t.Errorf("Placeholder(%q) = %v", value, !want)
			}
		}
	}
}

func TestExpand(t *testing.T) {
	env := map[string]string{"A": "one", "NESTED": "${A}"}
	for _, c := range []struct {
		in, want     string
		unset, names []string
	}{
		{"Bearer ${A}", "Bearer one", nil, []string{"A"}},
		{"${B}/${A}/${B}", "/one/", []string{"B"}, []string{"B", "A"}},
		{"${B:-x:y} ${A:-z} ${C:-}", "x:y one ", nil, []string{"B", "A", "C"}},
		{"${NESTED}", "${A}", nil, []string{"NESTED"}},
		{"$${A}", "${A}", nil, nil},
		{"pa$$ $A ${ ${} ${1} ${A ${secret:1}", "pa$$ $A ${ ${} ${1} ${A ${secret:1}", nil, nil},
	} {
		got, unset := Expand(c.in, func(name string) string { return env[name] })
		if names := References(c.in); got != c.want || !slices.Equal(unset, c.unset) || !slices.Equal(names, c.names) {
			t.Errorf("%q gave %q, unset %q, references %q", c.in, got, unset, names)
		}
	}
}
