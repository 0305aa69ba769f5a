// Package build says which build of mcpknock this is.
package build

import (
	"cmp"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
)

// The linker sets these in a release.
var version, commit, date string

// Info describes a build. What is not known is empty.
type Info struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Commit  string `json:"commit,omitempty"`
	// Date is the commit's, so that building it again gives the same bytes.
	Date     string `json:"date,omitempty"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

// Current describes the running program.
var Current = sync.OnceValue(func() Info {
	recorded, _ := debug.ReadBuildInfo()
	return describe(Info{Version: version, Commit: commit, Date: date}, recorded)
})

// Version is the release's number, or "dev" for a build that has none.
func Version() string {
	if version != "" {
		return version
	}
	return Current().Version
}

// describe fills what the linker left out from what the go command recorded.
func describe(i Info, recorded *debug.BuildInfo) Info {
	i.Name, i.Go, i.Platform = "mcpknock", runtime.Version(), runtime.GOOS+"/"+runtime.GOARCH
	if recorded != nil {
		if number, ok := strings.CutPrefix(recorded.Main.Version, "v"); ok {
			i.Version = cmp.Or(i.Version, number)
		}
		for _, setting := range recorded.Settings {
			switch setting.Key {
			case "vcs.revision":
				i.Commit = cmp.Or(i.Commit, setting.Value)
			case "vcs.time":
				i.Date = cmp.Or(i.Date, setting.Value)
			}
		}
	}
	i.Version = cmp.Or(i.Version, "dev")
	return i
}

// String has the name and the version alone on its first line, for scripts.
func (i Info) String() string {
	details := i.Go + " " + i.Platform
	if day, _, _ := strings.Cut(i.Date, "T"); day != "" {
		details = day + ", " + details
	}
	if i.Commit != "" {
		const shortCommit = 12
		details = "commit " + i.Commit[:min(len(i.Commit), shortCommit)] + ", " + details
	}
	return i.Name + " " + i.Version + "\n" + details
}
