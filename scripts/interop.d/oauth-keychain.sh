# oidc-provider: JWTs longer than an item, renewed in a real Secret Service

start_secret_service
start_issuer jwt

exits 0 mcpknock add notes "$gate/mcp" --oauth
items=$(keyring_items)
((items > 2)) || fail "the grant takes only $items items"

for round in 1 2 3; do
	tokens expire
	callers=()
	for n in 1 2 3; do
		mcpknock call notes echo "message=$n" &
		callers+=("$!")
	done
	for caller in "${callers[@]}"; do wait "$caller" || fail "one of three calls at once failed"; done
	logged "$round" 'granted refresh_token'
	expect_items "$items"
done
logged 0 'refused invalid_grant'
no_token_leaked notes
[[ -z $(find "$HOME" -name secrets.json) ]] || fail "a secret went to the file"

exits 0 mcpknock remove notes
expect_items 0
