# oidc-provider: one Codex session lives through refreshes, a revocation and a new sign-in

need_npm "$everything_package"
need_npm "$issuer_package"
need_npm "$codex_package"
go_offline
start_issuer jwt

exits 0 mcpknock add notes "$gate/mcp" --oauth
exits 0 codex mcp add notes -- "$MCPKNOCK_BIN" proxy notes
start_codex
echoes() {
	exits 0 codex_call notes echo "{\"message\":\"$1\"}"
	prints "Echo: $1"
}
sessions() { grep -c '^Session initialized' "$INTEROP_DIR/everything.log"; }

echoes first

# Another process spends the refresh token that the proxy read when it started.
tokens expire
works notes
before=$(sessions)
echoes second
logged 1 'granted refresh_token'
tokens expire
echoes third
logged 2 'granted refresh_token'
logged 0 'refused invalid_grant'
(($(sessions) == before)) || fail "a refresh cost the proxy its session"

tokens revoke
exits 0 codex_call notes echo '{"message":"revoked"}'
says 'mcpknock auth notes'
never_says unreachable
browsers_opened 1

exits 0 mcpknock auth notes --oauth
echoes fourth
no_token_leaked notes
