// Package probe diagnoses an MCP server.
package probe

import (
	"context"
	"encoding/json"
	"time"
)

// Target is the server to probe.
type Target struct {
	Name                          string
	Stored                        bool
	URL                           string
	Headers                       map[string]string
	Command                       []string
	Env                           map[string]string
	Dir, Path                     string
	Secrets                       []string
	Timeout                       time.Duration
	CAFile, ClientCert, ClientKey string
	Transport, Protocol           string
}

// Options are a probe's observers.
type Options struct {
	OnStep   func(Step)
	OnStderr func(line string)
	OnList   func(kind string, items []json.RawMessage)
}

// Run probes the target.
func Run(ctx context.Context, t Target, o Options) Report { return Report{} }
