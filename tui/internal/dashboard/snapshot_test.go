package dashboard

import (
	"slices"
	"testing"
)

func TestAdviceAboutACredentialAlsoNamesTheKey(t *testing.T) {
	got := keyed([]string{"Replace it: mcpknock auth mail", "See why: mcpknock probe mail"})
	if want := []string{"Replace it: mcpknock auth mail (or press c)", "See why: mcpknock probe mail"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
