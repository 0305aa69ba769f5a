package screen

import (
	"slices"
	"testing"

	"charm.land/lipgloss/v2"
)

func TestAParagraphHangsBesideItsMarkAndKeepsAFlagWhole(t *testing.T) {
	got := Paragraph(16, "→ ", "Give it --ca-file now", lipgloss.NewStyle())
	if want := []string{"→ Give it", "  --ca-file now"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATimeIsRoundedIntoTheRightUnit(t *testing.T) {
	for ms, want := range map[float64]string{0.4: "<1 ms", 12.6: "13 ms", 999.7: "1.0 s", 99_960: "100 s"} {
		if got := Took(ms); got != want {
			t.Errorf("Took(%v) = %q, want %q", ms, got, want)
		}
	}
}
