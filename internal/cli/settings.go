package cli

import (
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpknock/mcpknock/internal/fault"
	"github.com/mcpknock/mcpknock/store"
)

// setting is a flag that sets one field of a server. Given an empty value, it
// restores the default.
type setting struct {
	flag, meta, usage string
	// wants describes a value that set can read. The gateway judges the rest.
	wants string
	// choices are offered as completions.
	choices []string
	set     func(s *store.Server, text string) (valid bool)
}

const aDuration = "a duration above zero, such as 30s or 2m"

func timeoutSetting() setting {
	return setting{
		flag: "timeout", meta: "DURATION", usage: "How long to wait for the server", wants: aDuration,
		set: func(s *store.Server, text string) bool { return setDuration(&s.Timeout, text) },
	}
}

func connectionSettings() []setting {
	return []setting{
		timeoutSetting(),
		{
			flag: "ca-file", meta: "FILE", usage: "Also trust the authorities in this PEM file",
			set: func(s *store.Server, text string) bool { s.CAFile = text; return true },
		},
		{
			flag: "client-cert", meta: "FILE", usage: "Present this certificate (mutual TLS)",
			set: func(s *store.Server, text string) bool { s.ClientCert = text; return true },
		},
		{
			flag: "client-key", meta: "FILE", usage: "The private key of --client-cert",
			set: func(s *store.Server, text string) bool { s.ClientKey = text; return true },
		},
		{
			flag: "transport", meta: "KIND", usage: "Use http, sse or stdio, without detecting it",
			choices: []string{"http", "sse", "stdio"},
			set:     func(s *store.Server, text string) bool { s.Transport = text; return true },
		},
		{
			flag: "protocol", meta: "VERSION", usage: "Use this version of MCP, such as 2025-06-18",
			set: func(s *store.Server, text string) bool { s.Protocol = text; return true },
		},
		{
			flag: "cwd", meta: "FOLDER", usage: "Run the command in this folder",
			set: func(s *store.Server, text string) bool { s.Dir = text; return true },
		},
	}
}

func breakerSettings() []setting {
	return []setting{
		{
			flag: "policy", meta: "POLICY", usage: "tool (default), server, transport or off",
			choices: []string{"tool", "server", "transport", "off"},
			set:     func(s *store.Server, text string) bool { s.Policy = text; return true },
		},
		{
			flag: "threshold", meta: "N", usage: "Strikes in a row that open it (default 3)", wants: "a whole number above zero",
			set: func(s *store.Server, text string) bool {
				n, err := strconv.Atoi(text)
				s.Threshold = n
				return text == "" || err == nil && n > 0
			},
		},
		{
			flag: "cooldown", meta: "DURATION", usage: "How long it stays open (default 60s)", wants: aDuration,
			set: func(s *store.Server, text string) bool { return setDuration(&s.Cooldown, text) },
		},
	}
}

// setDuration takes a bare number as seconds, as curl does.
func setDuration(d *time.Duration, text string) bool {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	parsed, err := time.ParseDuration(text)
	*d = parsed
	return text == "" || err == nil && parsed > 0
}

// settings are the changes that a command line asks for, in order.
type settings []func(*store.Server)

func (given *settings) register(cmd *cobra.Command, heading string, list ...setting) {
	for _, s := range list {
		valueFlag(cmd, heading, s.flag, "", s.usage, onSet{s.meta, func(text string) error {
			if !s.set(&store.Server{}, text) {
				return fault.Invalid("--%s takes %s.", s.flag, s.wants)
			}
			*given = append(*given, func(server *store.Server) { s.set(server, text) })
			return nil
		}})
		// These fail only for a flag that does not exist, or is completed twice.
		switch s.meta {
		case "FILE":
			_ = cmd.RegisterFlagCompletionFunc(s.flag, cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault))
		case "FOLDER":
			_ = cmd.RegisterFlagCompletionFunc(s.flag, cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
		default:
			_ = cmd.RegisterFlagCompletionFunc(s.flag, cobra.FixedCompletions(s.choices, cobra.ShellCompDirectiveNoFileComp))
		}
	}
}

func (given *settings) registerConnection(cmd *cobra.Command) {
	given.register(cmd, "Connection", connectionSettings()...)
}

func (given *settings) registerBreaker(cmd *cobra.Command) {
	given.register(cmd, "Breaker", breakerSettings()...)
}

func (given *settings) apply(s *store.Server) {
	for _, change := range *given {
		change(s)
	}
}
