# The real clients that checks put in front of `mcpknock proxy`.

inspector_package=@modelcontextprotocol/inspector@2.12.0
sdk_package=@modelcontextprotocol/sdk@1.32.3
modern_sdk_package=@modelcontextprotocol/client@2.3.1
claude_package=@anthropic-ai/claude-code@2.1.358
codex_package=@openai/codex@0.177.3

# inspect NAME OPTION... makes one request of a stored server with the Inspector.
inspect() { mcp-inspector --cli "$MCPKNOCK_BIN" proxy "$@"; }

# sdk_session COMMAND... or sdk_session URL prints what the SDK's client saw.
sdk_session() { NODE_PATH=$(npm_prefix "$sdk_package")/node_modules node "$lib/sdk-session.cjs" "$@"; }

# modern_session COMMAND... does the same with the SDK's client for 2026-07-28.
modern_session() { NODE_PATH=$(npm_prefix "$modern_sdk_package")/node_modules node "$lib/modern-session.cjs" "$@"; }

# The package's `claude` is made by an install script, and those are not run.
claude() (
	exec_offline node "$(npm_prefix "$claude_package")/node_modules/${claude_package%@*}/cli-wrapper.cjs" "$@"
)

codex() (exec_offline codex "$@")

# start_codex starts one Codex session, which all later codex_calls share.
start_codex() {
	mkfifo "$INTEROP_DIR"/codex-{calls,results}
	exec {codex_calls}<>"$INTEROP_DIR/codex-calls" {codex_results}<>"$INTEROP_DIR/codex-results"
	background "$INTEROP_DIR/codex.log" exec_offline node "$lib/codex-session.mjs" "$INTEROP_DIR/codex-results" <&"$codex_calls"
}

# codex_call SERVER TOOL ARGUMENTS prints the tool's result, or Codex's error.
codex_call() {
	local result
	printf '{"server":"%s","tool":"%s","arguments":%s}\n' "$@" >&"$codex_calls"
	if ! read -r -t 60 -u "$codex_results" result; then
		cat "$INTEROP_DIR/codex.log" >&2
		return 1
	fi
	echo "$result"
}
