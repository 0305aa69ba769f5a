//go:build !windows

package cli

import "os"

// enableEscapes has nothing to do here: terminals understand them from the start.
func enableEscapes(*os.File) bool { return true }
