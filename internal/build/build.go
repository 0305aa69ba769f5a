// Package build says which build of mcpknock this is.
package build

import (
	"runtime/debug"
	"strings"
	"sync"
)

// version is set by the linker in a release.
var version string

// Version is the release's number, or "dev" for a build from a checkout.
var Version = sync.OnceValue(func() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return strings.TrimPrefix(info.Main.Version, "v")
	}
	return "dev"
})
