# Codex starts while a server is down, and uses it soon after it is back

need_npm "$everything_package"
need_npm "$codex_package"
go_offline

start_everything streamableHttp
# No wait below is as long as this cooldown, so only a knock can end it.
exits 0 mcpknock add everything "$origin/mcp" --cooldown 10m
stop_last

exits 0 codex mcp add everything -- "$MCPKNOCK_BIN" proxy everything
start_codex
for _ in 1 2 3 4; do
	exits 0 codex_call everything echo '{"message":"down"}'
	json it.isError
	says unreachable
done
says "not sent"

echoes() { [[ $(codex_call everything echo '{"message":"back"}') == *'Echo: back'* ]]; }

start_everything streamableHttp "$port"
await "a call to work again" echoes

# A restarted server has forgotten the session, which must not cost a call.
stop_last
start_everything streamableHttp "$port"
exits 0 codex_call everything echo '{"message":"restarted"}'
says 'Echo: restarted'
