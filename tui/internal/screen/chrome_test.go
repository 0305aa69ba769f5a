package screen

import (
	"testing"

	"charm.land/bubbles/v2/key"
	"github.com/charmbracelet/x/ansi"
)

func TestANarrowFooterKeepsItsFirstAndLastKeys(t *testing.T) {
	bind := func(name, help string) key.Binding {
		return key.NewBinding(key.WithKeys(name), key.WithHelp(name, help))
	}
	disabled := bind("x", "remove")
	disabled.SetEnabled(false)
	bindings := []key.Binding{bind("enter", "open"), disabled, bind("a", "add"), bind("?", "help")}
	for width, want := range map[int]string{
		80: "  enter open · a add · ? help",
		25: "  enter open · ? help",
		10: "  ? help",
		0:  "",
	} {
		if got := ansi.Strip(NewTheme(true).Footer(width, bindings...)); got != want {
			t.Errorf("at %d columns the footer is %q, want %q", width, got, want)
		}
	}
}

func TestTheHeaderDropsItsRightSideBeforeItsTrail(t *testing.T) {
	for width, want := range map[int]string{26: " mcpknock › add     right", 20: " mcpknock › add"} {
		if got := ansi.Strip(NewTheme(false).Header(width, "right", "add")); got != want {
			t.Errorf("at %d columns the header is %q, want %q", width, got, want)
		}
	}
}
