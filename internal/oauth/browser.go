package oauth

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/mcpknock/mcpknock/internal/cmdline"
)

// OpenBrowser starts $BROWSER, or the system's, on an HTTP URL, without a shell.
// It reports whether one was started.
func OpenBrowser(address string) bool {
	for _, command := range browsers() {
		if at := slices.IndexFunc(command, func(word string) bool { return strings.Contains(word, "%s") }); at > 0 {
			command[at] = strings.ReplaceAll(command[at], "%s", address)
		} else {
			command = append(command, address)
		}
		if cmd := exec.Command(command[0], command[1:]...); cmd.Start() == nil {
			go cmd.Wait() //nolint:errcheck // a browser may run for hours, and the URL is shown anyway
			return true
		}
	}
	return false
}

// browsers are the commands to try. By convention $BROWSER is a list like PATH,
// whose entries may have arguments.
func browsers() (commands [][]string) {
	chosen := filepath.SplitList(os.Getenv("BROWSER"))
	for _, entry := range chosen {
		if _, err := exec.LookPath(entry); err == nil {
			commands = append(commands, []string{entry})
		} else if words, ok := cmdline.Split(entry); ok && len(words) > 0 {
			commands = append(commands, words)
		}
	}
	switch {
	case len(chosen) > 0:
		return commands
	case runtime.GOOS == "darwin":
		return [][]string{{"open"}}
	case runtime.GOOS == "windows":
		return [][]string{{"rundll32", "url.dll,FileProtocolHandler"}}
	case os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "":
		// xdg-open would start a text browser that has no terminal.
		return [][]string{{"wslview"}}
	default:
		return [][]string{{"wslview"}, {"xdg-open"}}
	}
}
