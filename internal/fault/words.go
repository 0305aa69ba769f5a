package fault

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/agnivade/levenshtein"
)

const codeInternalError = -32603

// A bare "token" or "key" is not enough: parsers meet unexpected tokens, and
// maps miss keys.
var authWords = sync.OnceValue(func() *regexp.Regexp {
	const credential = `(api[ _-]?(key|token)|(access|auth|bearer|oauth|secret)[ _-]?(key|token)|credentials?|jwt)`
	const problem = `(invalid|missing|expired|revoked|incorrect|wrong|bad|required|not (provided|set|valid|configured))`
	return regexp.MustCompile(`(?i)\bunauthori[sz]ed\b|\bunauthenticated\b|\bnot[ _](authenticated|authed|logged in|signed in)\b` +
		`|\b(authentication|authorization|auth)[ _-]?(header|failed|failure|error|required|is required|needed)` +
		`|\b(requires?|invalid|missing)[ _](authentication|authorization|auth)\b|^forbidden\b` +
		`|\b(http|status|code|error)\W{0,3}40[13]\b|\b40[13]\W{0,3}forbidden` +
		`|\b(` + problem + `|no|provide|requires?|needs?)\b[^.\n]{0,30}` + credential +
		`|` + credential + `[^.\n]{0,30}(\b|_)` + problem + `|` + problem + `_` + credential +
		`|\b(invalid|missing|expired|revoked|bad)[ _](or \w+ )?token\W*$|\binvalid_token\b` +
		`|^\W*(the |your )?token[ _](is |has |was )?(expired|revoked|invalid|required|missing)`)
})

// AuthWords reports whether text reads like a complaint about a credential.
func AuthWords(text string) bool { return authWords().MatchString(text) }

// ReadsLikeAuth reports whether a rejection's own words point at the credential.
func (f *Fault) ReadsLikeAuth() bool {
	return f.Class() == Rejected && AuthWords(f.Text)
}

// Internal reports whether the server blamed itself, in which case other
// arguments will not help.
func (f *Fault) Internal() bool {
	return f != nil && f.Cause == RPCError && f.Code == codeInternalError
}

// Count is "1 tool" or "3 tools", for a noun whose plural adds an s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Wait says a duration as people do, rounded up so that "try again in" holds.
func Wait(d time.Duration) string {
	switch {
	case d > 2*time.Minute:
		return fmt.Sprintf("%d min", (d+time.Minute-1)/time.Minute)
	default:
		return fmt.Sprintf("%d s", (max(d, 0)+time.Second-1)/time.Second)
	}
}

// Limit says a time limit exactly.
func Limit(d time.Duration) string {
	if d%time.Second == 0 && (d <= 2*time.Minute || d%time.Minute == 0) {
		return Wait(d)
	}
	return d.String()
}

// Nearest is the candidate that word is most likely a slip for, or "".
func Nearest(word string, among []string) string {
	const longest = 200 // the distance is quadratic, and no name is this long
	word = strings.ToLower(word)
	if word == "" || len(word) > longest {
		return ""
	}
	best, least := "", max(2, len(word)/3)+1
	for _, candidate := range among {
		if len(candidate) > longest {
			continue
		}
		lower := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(word, lower)
		if len(word) >= 3 && strings.Contains(lower, word) {
			distance = min(distance, 2)
		}
		if distance < least && distance < max(len(word), len(lower)) {
			best, least = candidate, distance
		}
	}
	return best
}
