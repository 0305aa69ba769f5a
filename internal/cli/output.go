package cli

import (
	"context"
	"fmt"
	"os"
	"strings"
)

// Output is what a command line prints to a pipe. The reference and the
// packaged completions are made from it, so they cannot differ from the program.
func Output(ctx context.Context, args ...string) (string, error) {
	var out, complaint strings.Builder
	a := &app{in: newInput(os.Stdin), out: &printer{w: &out}, err: &printer{w: &complaint}}
	if code := a.run(ctx, args); code != 0 {
		return "", fmt.Errorf("mcpknock %s exited with code %d: %s", strings.Join(args, " "), code, &complaint)
	}
	return out.String(), nil
}
