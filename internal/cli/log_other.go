//go:build !unix

package cli

import "io"

// readerLeft cannot tell here: the next write finds a closed pipe.
func readerLeft(io.Writer) bool { return false }
