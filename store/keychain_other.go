//go:build !linux

package store

import "runtime"

// keychainPresent: macOS and Windows always have one.
func keychainPresent() bool { return runtime.GOOS == "darwin" || runtime.GOOS == "windows" }
