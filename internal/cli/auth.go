package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/mcpknock/mcpknock/internal/fault"
	"github.com/mcpknock/mcpknock/internal/gateway"
	"github.com/mcpknock/mcpknock/store"
	"github.com/mcpknock/mcpknock/tui"
)

func (a *app) authCommand() *cobra.Command {
	var (
		flags            serverFlags
		forget, noVerify bool
	)
	cmd := &cobra.Command{
		Use:   "auth NAME",
		Short: "Replace a server's credential",
		Long: `Replace a stored server's credential, and close its breaker. The new one is
tried first, so a bad key never replaces a good one. On a terminal, with no
credential given, a form asks for it.

A command keeps the variables that you do not name.`,
		Example: `mcpknock auth notes
pass show notes | mcpknock auth notes --bearer -
mcpknock auth files -e API_KEY=-
mcpknock auth notes --clear`,
		Args:              takes(1, aName),
		ValidArgsFunction: a.completeServer,
		RunE: func(cmd *cobra.Command, args []string) error {
			g, s, err := a.stored(args[0])
			switch given := len(flags.credentials) > 0; {
			case err != nil:
				return err
			case forget && given:
				return misuse(cmd, fault.Invalid("--clear forgets the credential, so it cannot be given with a new one."))
			case forget:
				return a.forgetCredential(g, s)
			case given:
				return a.replaceCredential(cmd.Context(), target{gateway: g, server: s}, &flags, !noVerify)
			case a.interactive():
				return a.screen(cmd.Context(), tui.Options{Auth: s.Name})
			}
			example := "--bearer -"
			if len(s.Command) > 0 {
				example = "-e NAME=-"
			}
			return misuse(cmd, fault.Invalid("mcpknock auth needs a credential when it cannot ask for one.").
				WithHint("Pipe it in: mcpknock auth "+s.Name+" "+example))
		},
	}
	cmd.Flags().BoolVar(&forget, "clear", false, "Forget the credential")
	cmd.Flags().BoolVar(&noVerify, "no-verify", false, "Save it without trying it")
	a.jsonFlag(cmd)
	flags.credentials.register(cmd)
	flags.settings.register(cmd, "Connection", timeoutSetting())
	return cmd
}

func (a *app) forgetCredential(g *gateway.Gateway, s store.Server) error {
	saved, err := g.Replace(s.Name, gateway.WithoutCredential(s), nil)
	if err != nil {
		return err
	}
	a.announce(g, saved, nil, "Forgot the credential of "+s.Name+".", "Give it another: mcpknock auth "+s.Name)
	return nil
}

func (a *app) replaceCredential(ctx context.Context, t target, flags *serverFlags, verify bool) error {
	g, s := t.gateway, t.server
	// A command often holds the keys of several services, and a probe would not
	// notice that one was lost.
	if len(s.Command) == 0 {
		s = gateway.WithoutCredential(s)
	}
	s, err := a.configure(ctx, s, &serverFlags{credentials: flags.credentials})
	if err != nil {
		return err
	}
	var probed *gateway.Probed
	if verify {
		t.server = s.Clone()
		t.server.Timeout = cmp.Or(flags.timeout(), s.Timeout)
		probed = new(a.probe(ctx, t))
		if !probed.OK() {
			return a.refuse(probed.Report, "The stored credential is unchanged.")
		}
	}
	saved, err := g.Replace(s.Name, s, probed)
	if err != nil {
		return err
	}
	if verify {
		a.announce(g, saved, probed, "Replaced the credential of "+s.Name+".")
	} else {
		a.announce(g, saved, nil, "Replaced the credential of "+s.Name+" without trying it.", "Try it: mcpknock probe "+s.Name)
	}
	return nil
}
