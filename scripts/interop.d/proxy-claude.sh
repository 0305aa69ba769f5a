# Claude Code connects through the proxy, also while the server is down

need_npm "$everything_package"
need_npm "$claude_package"
go_offline
key=cl_6Hs2Vd9Qk4Zt7Mb1Xw8Rn3Fy

start_everything streamableHttp
accept_key "$key"
start_gate
exits 0 mcpknock add remote "$gate/mcp" --bearer "$key"
exits 0 mcpknock add local -- mcp-server-everything stdio

for name in remote local; do
	exits 0 claude mcp add "$name" -- "$MCPKNOCK_BIN" proxy "$name"
done
exits 0 claude mcp add unknown -- "$MCPKNOCK_BIN" proxy unknown
! grep -qF "$key" .claude.json || fail "the key is in Claude Code's config"

exits 0 claude mcp list
connected remote
connected local
grep -q '^unknown: .*Failed' "$INTEROP_DIR/stdout" || fail "a server that is not stored did not fail"

accept_key revoked
exits 0 claude mcp list
connected remote

stop_last
exits 0 claude mcp list
connected remote
