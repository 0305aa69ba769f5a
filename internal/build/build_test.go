package build

import (
	"runtime"
	"runtime/debug"
	"testing"
)

func TestEachKindOfBuildDescribesItself(t *testing.T) {
	checkout := &debug.BuildInfo{Main: debug.Module{Version: "v1.2.0+dirty"}, Settings: []debug.BuildSetting{
		{Key: "vcs.revision", Value: "0123456789abcdef0123"}, {Key: "vcs.time", Value: "2026-03-04T05:06:07Z"},
	}}
	for name, c := range map[string]struct {
		linked   Info
		recorded *debug.BuildInfo
		want     string
	}{
		"release":            {Info{Version: "2.0.0", Commit: "fedc", Date: "2026-08-09T00:00:00Z"}, checkout, "mcpknock 2.0.0\ncommit fedc, 2026-08-09, "},
		"checkout":           {Info{}, checkout, "mcpknock 1.2.0+dirty\ncommit 0123456789ab, 2026-03-04, "},
		"module":             {Info{}, &debug.BuildInfo{Main: debug.Module{Version: "v1.2.0"}}, "mcpknock 1.2.0\n"},
		"source without git": {Info{}, &debug.BuildInfo{Main: debug.Module{Version: "(devel)"}}, "mcpknock dev\n"},
		"nothing recorded":   {Info{}, nil, "mcpknock dev\n"},
	} {
		want := c.want + runtime.Version() + " " + runtime.GOOS + "/" + runtime.GOARCH
		if got := describe(c.linked, c.recorded).String(); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
