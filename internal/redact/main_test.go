package redact

import (
	"flag"
	"os"
	"testing"
)

// The properties run on a fixed seed. Pass -rapid.seed=0 for a new one.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}
