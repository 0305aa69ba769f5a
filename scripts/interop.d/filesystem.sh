# server-filesystem: real edits, and a paused tool that blocks no other

need_npm "$filesystem_package"
mkdir notes
note=$(realpath notes)/plan.txt

exits 0 mcpknock add files -- mcp-server-filesystem notes
# The folder was given relative to where the server was added.
cd "$INTEROP_DIR"
exits 0 mcpknock call files write_file "path=$note" 'content=Launch on Tuesday'
[[ $(<"$note") == 'Launch on Tuesday' ]] || fail "the file was not written"

bad_edit=(call files edit_file "path=$note" 'edits=[{"oldText":"Monday","newText":"Friday"}]')
for _ in 1 2 3; do
	exits 6 mcpknock "${bad_edit[@]}"
done
exits 8 mcpknock "${bad_edit[@]}"
says "fix the arguments"
says "not sent"
never_says unreachable

exits 0 mcpknock call files read_text_file "path=$note"
prints 'Launch on Tuesday'
exits 0 mcpknock call files edit_file "path=$note" 'edits=[{"oldText":"Tuesday","newText":"Friday"}]'
[[ $(<"$note") == 'Launch on Friday' ]] || fail "the file was not edited"
exits 0 mcpknock status files --json
json 'it.state == "closed" && it.paused_tools.length == 0'

exits 4 mcpknock probe --json -- mcp-server-filesystem "$HOME/missing"
json 'it.cause == "process_exited" && it.stderr.includes("missing")'
