# oidc-provider: the device flow, and a refresh of its token

start_issuer jwt

begin_sign_in add notes "$gate/mcp" --device --no-browser
browsers_opened 0
"$BROWSER" "$page"
end_sign_in 0
says "${page##*user_code=}"
logged 1 'granted device_code'
works notes

tokens expire
works notes
logged 1 'granted refresh_token'
no_token_leaked notes
