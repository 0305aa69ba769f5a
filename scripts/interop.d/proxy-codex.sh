# Codex calls tools with a key from the keychain, which is revoked and replaced

need_npm "$everything_package"
need_npm "$codex_package"
need_secret_service
go_offline
key=cx_3Wp7Kd1Ys5Gm9Tb2Lq6Vh8Nz
new_key=cx_9Jc4Fr8Ux2Bn6Ea1Dk5Zo7Mi

start_secret_service
start_everything streamableHttp
accept_key "$key"
start_gate
exits 0 mcpknock add remote "$gate/mcp" --bearer "$key"
exits 0 mcpknock show remote
says keychain
exits 0 mcpknock add local -- mcp-server-everything stdio

# This records each start of a proxy, and what Codex left of the environment.
cat >recorded <<'SCRIPT'
#!/bin/sh
env >>"$HOME/environments"
echo "$*" >>"$HOME/starts"
exec "$@"
SCRIPT
chmod +x recorded
for name in remote local; do
	exits 0 codex mcp add "$name" -- "$HOME/recorded" "$MCPKNOCK_BIN" proxy "$name"
done
start_codex

works() {
	exits 0 codex_call "$1" echo "{\"message\":\"$2\"}"
	json "!it.isError && it.content[0].text == 'Echo: $2'"
}

works remote 'héllo 世界'
works local 'héllo 世界'
! grep -E '^(DBUS_SESSION_BUS_ADDRESS|XDG_RUNTIME_DIR)=' environments ||
	fail "Codex passed on the way to the keychain, so finding it was not tested"
starts=$(<starts)

# Bad arguments pause one tool, and the others go on.
for _ in 1 2 3 4; do
	exits 0 codex_call remote get-sum '{"a":"two"}'
	json it.isError
	never_says unreachable
done
says "fix the arguments"
says "not sent"
works remote "another tool"

# The advice is the same before and after the breaker opens.
accept_key "$new_key"
for _ in 1 2 3 4; do
	exits 0 codex_call remote echo '{"message":"revoked"}'
	json it.isError
	says "HTTP 401"
	says "mcpknock auth remote"
	never_says unreachable
	never_says "$key"
done
says "not sent"
exits 0 mcpknock status remote --json
json 'it.state == "open" && it.class == "auth"'

exits 0 mcpknock auth remote --bearer "$new_key"
works remote replaced
[[ $(<starts) == "$starts" ]] || fail "Codex started a proxy again"

exits 0 mcpknock log remote
says codex
in_no_file "$key"
in_no_file "$new_key"
