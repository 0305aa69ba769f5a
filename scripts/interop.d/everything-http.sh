# server-everything on streamable HTTP, going down and coming back

start_everything streamableHttp

exits 5 mcpknock probe "$origin" --json
json "it.suggestion == '$origin/mcp'"
exits 0 mcpknock add everything "$origin/mcp" --json
json 'it.class == "ok" && it.transport == "http" && it.counts.resources > 0 && it.counts.prompts > 0'
use_everything everything

stop_last
for _ in 1 2 3; do
	exits 4 mcpknock call everything echo message=down
done
exits 8 mcpknock call everything echo message=down
says unreachable
says "not sent"

start_everything streamableHttp "$port"
exits 0 mcpknock probe everything
exits 0 mcpknock call everything echo message=back
prints back
