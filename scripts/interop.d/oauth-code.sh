# oidc-provider: register, sign in, refresh, be revoked and sign in again

start_issuer opaque

exits 3 mcpknock probe "$gate/mcp" --json
json 'it.auth_methods[0].kind == "oauth"'
browsers_opened 0

PERSON=declines exits 3 mcpknock add notes "$gate/mcp" --oauth --json
says oauth_denied
exits 0 mcpknock list --json
json 'it.length == 0'

exits 0 mcpknock add notes "$gate/mcp" --oauth
logged 1 'granted authorization_code'
exits 0 mcpknock show notes
says "$issuer"
says mcp:use

asked=$(times_logged asked)
use_everything notes
logged "$asked" asked

# The issuer rotates refresh tokens, and revokes the grant if one is used twice.
cp .config/mcpknock/servers.json before.json
tokens expire
works notes
logged 1 'granted refresh_token'
tokens expire
callers=()
for n in 1 2 3 4 5 6; do
	mcpknock call notes echo "message=$n" &
	callers+=("$!")
done
for caller in "${callers[@]}"; do wait "$caller" || fail "one of six calls at once failed"; done
logged 2 'granted refresh_token'
logged 0 'refused invalid_grant'
cmp before.json .config/mcpknock/servers.json || fail "a refresh changed servers.json"

tokens revoke
exits 3 mcpknock call notes echo message=revoked --json
says oauth_reauth_required
says 'mcpknock auth notes'
never_says unreachable
exits 3 mcpknock probe notes
says invalid_grant
browsers_opened 2

registered=$(times_logged registered)
tokens shorten
exits 0 mcpknock auth notes --oauth
logged "$registered" registered

# A token that is known to have expired is replaced without being tried.
turned_away=$(times_logged 'turned away')
sleep 3
works notes
logged "$turned_away" 'turned away'
no_token_leaked notes
