// Package oauth reads a server's challenges, discovers its issuer, signs in and
// renews tokens. It stores nothing.
//
// It has its own parser and fetcher, not the SDK's, because those give up on
// the first irregularity and hide the status of each URL that they tried, and
// a diagnosis needs both. It is tolerant of form, and never of the
// specification's safety rules.
package oauth

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

const challengeHeader = "www-authenticate"

// Challenge is one way in which a server asks to be authenticated to. Its text
// is the server's own, and not fit to show.
type Challenge struct {
	// Scheme is in lower case.
	Scheme string
	// Params has names in lower case.
	Params map[string]string
	// Header is the name, in lower case, of the header that carried it.
	Header string
}

// Renamed reports whether a gateway moved the challenge to a header where
// other clients will not look for it.
func (c Challenge) Renamed() bool { return c.Header != challengeHeader }

// Challenges are those of one reply.
type Challenges []Challenge

// Param is the first value of a parameter, preferring a Bearer challenge's.
func (cs Challenges) Param(name string) string {
	other := ""
	for _, c := range cs {
		switch value := c.Params[name]; {
		case value != "" && c.Scheme == "bearer":
			return value
		case other == "":
			other = value
		}
	}
	return other
}

// MetadataURL is where the challenges say that the resource's metadata is.
func (cs Challenges) MetadataURL() string {
	if address := cs.Param("resource_metadata"); address != "" {
		return address
	}
	return cs.Param("resource_metadata_uri") // its name in drafts of RFC 9728
}

// ParseChallenges finds every challenge in a reply's headers, those of
// WWW-Authenticate first, then those of any header that a gateway has renamed
// it to, such as x-amzn-remapped-www-authenticate.
func ParseChallenges(h http.Header) Challenges {
	var standard, renamed Challenges
	for _, key := range slices.Sorted(maps.Keys(h)) {
		name := strings.ToLower(key)
		for _, value := range h[key] {
			switch {
			case name == challengeHeader:
				standard = append(standard, parseHeader(name, value)...)
			case strings.Contains(strings.ReplaceAll(name, "_", "-"), challengeHeader):
				renamed = append(renamed, parseHeader(name, value)...)
			}
		}
	}
	return append(standard, renamed...)
}

// parseHeader reads RFC 9110's grammar and the ways in which servers miss it:
// single, escaped or no quotes, missing or extra commas, and no scheme at all.
func parseHeader(header, value string) Challenges {
	var found Challenges
	begin := func(scheme string) {
		found = append(found, Challenge{Scheme: scheme, Params: map[string]string{}, Header: header})
	}
	s := scanner{rest: unwrap(value)}
	unquoted := "" // the parameter that a stray word continues, as in scope=read write
	for {
		afterComma := s.skipSeparators()
		if s.rest == "" {
			return found
		}
		word := s.until(" \t,;=")
		name := strings.ToLower(word)
		switch {
		case s.skipEquals():
			if len(found) == 0 {
				begin("bearer")
			}
			unquoted = s.readParam(found[len(found)-1].Params, name)
		case len(found) == 0 || afterComma || name == "bearer" || name == "basic":
			begin(name)
			unquoted = ""
		case unquoted != "":
			found[len(found)-1].Params[unquoted] += " " + word
		}
	}
}

// unwrap undoes a second layer of quoting around a whole header.
func unwrap(value string) string {
	value = strings.TrimSpace(value)
	if len(value) > 1 && value[0] == '"' && value[len(value)-1] == '"' {
		value = value[1 : len(value)-1]
	}
	if strings.Contains(value, `=\"`) && !strings.Contains(value, `="`) {
		value = strings.ReplaceAll(value, `\"`, `"`)
	}
	return value
}

type scanner struct{ rest string }

// skipSeparators reports whether a comma was among them.
func (s *scanner) skipSeparators() bool {
	before := s.rest
	s.rest = strings.TrimLeft(before, " \t,;")
	return strings.Contains(before[:len(before)-len(s.rest)], ",")
}

func (s *scanner) skipEquals() bool {
	after, ok := strings.CutPrefix(strings.TrimLeft(s.rest, " \t"), "=")
	if ok {
		s.rest = strings.TrimLeft(after, " \t=")
	}
	return ok
}

func (s *scanner) until(stops string) string {
	end := strings.IndexAny(s.rest, stops)
	if end < 0 {
		end = len(s.rest)
	}
	word := s.rest[:end]
	s.rest = s.rest[end:]
	return word
}

// readParam stores a value unless it is empty or a repeat, and returns its
// name if it had no quotes.
func (s *scanner) readParam(params map[string]string, name string) (unquoted string) {
	var value string
	if s.rest != "" && (s.rest[0] == '"' || s.rest[0] == '\'') {
		value = s.quoted()
	} else {
		value, unquoted = s.until(" \t,;"), name
	}
	if value == "" || params[name] != "" {
		return ""
	}
	params[name] = value
	return unquoted
}

// quoted reads to the closing quote, or to the end if there is none.
func (s *scanner) quoted() string {
	var value strings.Builder
	quote, i := s.rest[0], 1
	for ; i < len(s.rest) && s.rest[i] != quote; i++ {
		if s.rest[i] == '\\' && i+1 < len(s.rest) {
			i++
		}
		value.WriteByte(s.rest[i])
	}
	s.rest = s.rest[min(i+1, len(s.rest)):]
	return value.String()
}
