# import reads what `codex mcp add` writes, and install replaces it

need_npm "$everything_package"
need_npm "$codex_package"
go_offline
start_keyed_server
export NOTES_TOKEN=$key
client_env=("NOTES_TOKEN=$key")

exits 0 codex mcp add referred --url "$gate/mcp" --bearer-token-env-var NOTES_TOKEN
exits 0 codex mcp add command --env 'GREETING=héllo there' -- mcp-server-everything stdio

imported command referred
has_variable command GREETING 'héllo there'
NOTES_TOKEN=another exits 3 mcpknock probe referred

# A field of a URL's entry, if left beside a command, would make Codex refuse the file.
installs codex ~/.codex/config.toml referred
installs codex ~/.codex/config.toml command
start_codex
for name in referred command; do
	exits 0 codex_call "$name" echo '{"message":"replaced"}'
	prints 'Echo: replaced'
	exits 0 mcpknock log "$name"
	says codex
done
stop_last

uninstalls codex referred
says "$gate/mcp"
