//go:build !unix

package cli

import "os"

func pollable(in *os.File, _ ...*os.File) (_ *os.File, restore func()) { return in, func() {} }
