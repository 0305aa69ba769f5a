# the TypeScript SDK's client sees through the proxy what it sees directly

need_npm "$everything_package"
need_npm "$sdk_package"

# same_through_proxy NAME TARGET...
same_through_proxy() {
	local name=$1
	shift
	sdk_session "$@" >"direct-$name.json" || fail "the direct session, on $name"
	sdk_session "$MCPKNOCK_BIN" proxy "$name" >"$INTEROP_DIR/stdout" || fail "the session through the proxy, on $name"
	diff -U 4 "direct-$name.json" "$INTEROP_DIR/stdout" || fail "the proxy changed the above, on $name"

	# Two sessions in which nothing happened would be equal too.
	json 'it.progress.reports.join() == "1/4,2/4,3/4,4/4"'
	json 'it.sampling.result.content[0].text.includes("sampled") && it.samplingRefused.result.isError'
	json 'JSON.stringify(it.elicitation.result).includes("elicited")'
	json 'it.roots.after.content[0].text.includes("file:///second")'
	json '!it.logging.heardBelowLevel && it.subscription.uri && it.listChanged.length == 1'
}

exits 0 mcpknock add stdio -- mcp-server-everything stdio
same_through_proxy stdio mcp-server-everything stdio

start_everything streamableHttp
exits 0 mcpknock add http "$origin/mcp"
same_through_proxy http "$origin/mcp"
stop_last

start_everything sse
exits 0 mcpknock add sse "$origin/sse"
same_through_proxy sse "$origin/sse"
