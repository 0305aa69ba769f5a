// Compare measures mcpknock beside other programs, in one run and against one
// server. scripts/bench installs them and runs it.
package main

import (
	"flag"
	"fmt"
	"os"

	"github.com/mcpknock/mcpknock/bench/internal/rig"
)

// setting is what every measure works with.
type setting struct {
	dir     string
	calls   int
	server  *rig.Server
	program rig.Program
}

// A measure prints its table, and returns the figures that have a limit.
var measures = []func(setting) ([]rig.Check, error){proxyCost, fileAccess}

func main() {
	bin := flag.String("bin", "mcpknock", "the program to measure")
	calls := flag.Int("calls", 5000, "timed calls on each route")
	flag.Parse()
	if *calls < 1 || flag.NArg() > 0 {
		fmt.Fprintln(os.Stderr, "The only setting is -calls, a number above 0.")
		os.Exit(2)
	}
	os.Exit(rig.Run(func(dir string) ([]rig.Check, error) { return compare(*bin, dir, *calls) }))
}

func compare(bin, dir string, calls int) ([]rig.Check, error) {
	server := rig.NewServer()
	defer server.Close()
	program, err := rig.NewProgram(bin, dir, server)
	if err != nil {
		return nil, err
	}
	var checks []rig.Check
	for _, measure := range measures {
		more, err := measure(setting{dir: dir, calls: calls, server: server, program: program})
		if err != nil {
			return checks, err
		}
		checks = append(checks, more...)
		fmt.Println()
	}
	return checks, nil
}
