# import reads what `claude mcp add` writes in each scope, and install replaces it

need_npm "$everything_package"
need_npm "$claude_package"
go_offline
start_keyed_server
export NOTES_TOKEN=$key

exits 0 claude mcp add --scope user --transport http keyed "$gate/mcp" --header "Authorization: Bearer $key"
exits 0 claude mcp add --scope project --transport http referred "$gate/mcp" --header 'Authorization: Bearer ${NOTES_TOKEN}'
exits 0 claude mcp add --scope local command --env 'GREETING=héllo there' -- mcp-server-everything stdio
claude_trusts_here

exits 0 mcpknock doctor --clients
says keyed
says referred
never_says "$key"

imported command keyed referred
has_variable command GREETING 'héllo there'
NOTES_TOKEN=another exits 3 mcpknock probe referred

installs claude-code ~/.claude.json keyed
exits 0 claude mcp list
connected keyed
says "proxy keyed"

# By now Claude Code has rewritten the file.
uninstalls claude-code keyed
connected keyed

# The default scope wins over the user's, so that is where the proxy must go.
exits 0 mcpknock install command --client claude-code --yes
exits 0 claude mcp list
connected command
says "proxy command"
