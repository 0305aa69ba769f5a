package oauth

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
)

// flatten writes challenges as "scheme name=value name=value | scheme".
func flatten(challenges Challenges) string {
	var all []string
	for _, c := range challenges {
		words := []string{c.Scheme}
		for _, name := range slices.Sorted(maps.Keys(c.Params)) {
			words = append(words, name+"="+c.Params[name])
		}
		all = append(all, strings.Join(words, " "))
	}
	return strings.Join(all, " | ")
}

func TestChallengesInEveryDress(t *testing.T) {
	for header, want := range map[string]string{
		``:                                     "",
		` , `:                                  "",
		`Bearer`:                               "bearer",
		`BEARER Realm="a", ERROR="b"`:          "bearer error=b realm=a",
		`Bearer realm='a b', scope='c'`:        "bearer realm=a b scope=c",
		`Bearer url=https://h/p?a=b, realm=c`:  "bearer realm=c url=https://h/p?a=b",
		`Bearer realm="a" error="b"`:           "bearer error=b realm=a",
		`Bearer realm = "a"; error = b`:        "bearer error=b realm=a",
		`Bearer, realm="a",, error="b",`:       "bearer error=b realm=a",
		`Bearer scope=read write, realm=a`:     "bearer realm=a scope=read write",
		`Bearer realm="a, Basic b=\"c\""`:      `bearer realm=a, Basic b="c"`,
		`Bearer realm="it's", error=b`:         "bearer error=b realm=it's",
		`Bearer realm="never closed`:           "bearer realm=never closed",
		`Bearer realm="first", realm="second"`: "bearer realm=first",
		`Bearer realm=, error=b`:               "bearer error=b",
		`"Bearer realm=\"a\""`:                 "bearer realm=a",
		`realm="a"`:                            "bearer realm=a",
		`Basic realm="a", Bearer realm="b"`:    "basic realm=a | bearer realm=b",
		`Basic realm="a" Bearer realm="b"`:     "basic realm=a | bearer realm=b",
		`Negotiate YWJj==, NTLM, Basic`:        "negotiate | ntlm | basic",
	} {
		if got := flatten(ParseChallenges(http.Header{"Www-Authenticate": {header}})); got != want {
			t.Errorf("%s\n got %q\nwant %q", header, got, want)
		}
	}
}

func TestRenamedChallengesComeAfterStandardOnes(t *testing.T) {
	got := ParseChallenges(http.Header{
		"A-Www-Authenticate":               {`Token`},
		"X-Amzn-Remapped-Www-Authenticate": {`Bearer resource_metadata="right"`},
		"Www-Authenticate":                 {`Basic resource_metadata="wrong"`, `Digest`},
		"Proxy-Authenticate":               {`NTLM`},
	})
	if want := "basic resource_metadata=wrong | digest | token | bearer resource_metadata=right"; flatten(got) != want {
		t.Fatalf("got %q, want %q", flatten(got), want)
	}
	if got[0].Renamed() || !got[3].Renamed() || got.MetadataURL() != "right" {
		t.Errorf("got %+v with the metadata URL %q", got, got.MetadataURL())
	}
}

func FuzzParseChallenges(f *testing.F) {
	for _, seed := range []string{`Bearer a="b\`, `=`, `a==, "`, `'`, `"`, `Basic ;=;`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, header string) {
		for _, c := range ParseChallenges(http.Header{"Www-Authenticate": {header}}) {
			if c.Scheme == "" {
				t.Errorf("%q has a challenge with no scheme", header)
			}
		}
	})
}
