# a 2026-07-28 client answers an older server's questions, and hears its news

need_npm "$modern_sdk_package"
start_everything streamableHttp
exits 0 mcpknock add http "$origin/mcp"
exits 0 mcpknock add stdio -- mcp-server-everything stdio

for name in http stdio; do
	exits 0 modern_session "$MCPKNOCK_BIN" proxy "$name"
	json 'it.sampling.includes("sampled") && it.elicitation.includes("elicited")'
	json 'it.roots.includes("file:///first")'
	json 'it.progress.join() == "1,2,3,4"'
	json 'it.update == "demo://resource/dynamic/text/1"'

	# The rounds of a question are one call.
	exits 0 mcpknock log "$name" --json
	(($(grep -c trigger-sampling-request "$INTEROP_DIR/stdout") == 1)) || fail "the call was not journalled once"
done
