package store

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestTheBusIsFoundWithoutItsVariableAndASilentOneIsNoKeychain(t *testing.T) {
	dir := must(os.MkdirTemp("", "bus")) // a socket's path must be short
	t.Cleanup(func() { do(os.RemoveAll(dir)) })
	env := map[string]string{}
	getenv := func(name string) string { return env[name] }
	if got := busAddress(getenv, dir); got != "" {
		t.Errorf("found %q where there is no bus", got)
	}

	defer must(net.Listen("unix", filepath.Join(dir, "bus"))).Close()
	usual := busAddress(getenv, dir)
	env["XDG_RUNTIME_DIR"], env["DBUS_SESSION_BUS_ADDRESS"] = dir, "autolaunch:"
	if !strings.HasSuffix(usual, "/bus") || busAddress(getenv, t.TempDir()) != usual {
		t.Fatalf("found %q and %q", usual, busAddress(getenv, t.TempDir()))
	}

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if hasKeyring(ctx, usual) {
		t.Error("a bus that never answers counts as a keychain")
	}
}
