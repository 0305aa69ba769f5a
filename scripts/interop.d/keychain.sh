# a key in a real Secret Service: kept, used, replaced, removed and locked away

need_npm "$everything_package"
start_secret_service
key=kc_8Nf3Jx6Qa1Wz5Tg9Ub2Ek7Ps
new_key=kc_4Ry7Cm2Vh9Ld5Sw1Xo8Bi3Gt

# The server is this command, which refuses to start with any key but the one
# whose checksum is in the file `expected`.
cat >guarded <<'SCRIPT'
#!/bin/sh
[ "$(printf %s "$SERVICE_TOKEN" | cksum)" = "$(cat expected)" ] || exit 1
exec mcp-server-everything stdio
SCRIPT
chmod +x guarded
expect_key() { printf %s "$1" | cksum >expected; }

expect_key "$key"
exits 0 mcpknock add vault -e "SERVICE_TOKEN=$key" -- ./guarded
expect_items 1
in_no_file "$key"
exits 0 mcpknock show vault
says keychain
never_says "$key"
exits 0 mcpknock call vault echo message=first

expect_key "$new_key"
exits 0 mcpknock auth vault -e "SERVICE_TOKEN=$new_key"
expect_items 1
in_no_file "$new_key"
exits 0 mcpknock call vault echo message=second

exits 0 mcpknock remove vault
expect_items 0

exits 0 mcpknock add vault -e "SERVICE_TOKEN=$new_key" -- ./guarded
lock_keyring
exits 1 mcpknock call vault echo message=locked
says keychain
says locked
exits 0 mcpknock status vault --json
json 'it.state == "closed" && it.strikes == 0'
in_no_file "$new_key"
