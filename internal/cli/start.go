package cli

import "github.com/spf13/cobra"

// commandsFor builds the commands that a command line can need. Those that
// scripts and agents start over and over are built alone, since the flags of
// all the others would cost them a twentieth of their time.
func (a *app) commandsFor(args []string) []commandGroup {
	alone := map[string]func() *cobra.Command{"call": a.callCommand, "probe": a.probeCommand, "proxy": a.proxyCommand}
	if len(args) > 0 && alone[args[0]] != nil {
		return []commandGroup{{commands: []*cobra.Command{alone[args[0]]()}}}
	}
	return a.commands()
}

// growStack gives a new goroutine, in one step, the stack that a command needs.
// Left to double as it fills, the stack is copied from deep in a call, and the
// runtime pages in the tables of every frame: a tenth of a whole call's time.
// It is called with false: the frame is reserved, and never touched.
//
//go:noinline
func growStack(touch bool) {
	if touch {
		var frame [24 << 10]byte
		keep(&frame[0])
	}
}

//go:noinline
func keep(b *byte) { *b = 1 }
