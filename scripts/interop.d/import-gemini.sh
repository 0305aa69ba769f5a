# import reads what `gemini mcp add` writes in each scope, and install replaces it

need_npm "$everything_package"
need_npm "$gemini_package"
go_offline
start_keyed_server
export NOTES_TOKEN=$key

exits 0 gemini mcp add --scope user --transport http keyed "$gate/mcp" --header "Authorization: Bearer $key"
exits 0 gemini mcp add --scope user --transport http referred "$gate/mcp" --header 'Authorization: Bearer $NOTES_TOKEN'
exits 0 gemini mcp add --scope project --env 'GREETING=héllo there' command mcp-server-everything stdio

imported command keyed referred
has_variable command GREETING 'héllo there'
NOTES_TOKEN=another exits 3 mcpknock probe referred

installs gemini ~/.gemini/settings.json keyed
exits 0 gemini mcp list
connected keyed
says "proxy keyed"

uninstalls gemini keyed
connected keyed
