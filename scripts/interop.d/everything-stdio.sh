# server-everything as a command, with a secret in its environment

need_npm "$everything_package"
key=ev_5Tq8Lw2Zn7Rb4Xk9Hd3Vm6Yc

exits 0 mcpknock add everything --json -e "SERVICE_TOKEN=$key" -e MODE=plain -- mcp-server-everything stdio
json 'it.class == "ok" && it.transport == "stdio" && it.counts.resources > 0 && it.counts.prompts > 0'
use_everything everything

# The server echoes its environment: the secret is masked, the setting is not.
exits 0 mcpknock call everything get-env
prints '"SERVICE_TOKEN": "••••"'
prints '"MODE": "plain"'
never_says "$key"

# An editor starts programs with a PATH that has neither the server nor Node.
exits 0 env PATH=/nonexistent "$MCPKNOCK_BIN" call everything echo message=found
prints found
