# server-everything on HTTP+SSE, detected without a flag

start_everything sse

exits 5 mcpknock probe "$origin" --json
json "it.suggestion == '$origin/sse'"
exits 0 mcpknock add everything "$origin/sse" --json
json 'it.class == "ok" && it.transport == "sse" && it.counts.resources > 0 && it.counts.prompts > 0'
use_everything everything
