# oidc-provider: client credentials, with a secret that is wrong, stored or a variable

start_issuer jwt
add_robot() { mcpknock add "$1" "$gate/mcp" --client-credentials --client-id robot --client-secret "$2"; }

exits 3 add_robot robot "not-$client_secret"
says invalid_client
never_says "$client_secret"

exits 0 add_robot robot "$client_secret"
works robot
logged 1 'granted client_credentials'
tokens expire
works robot
logged 2 'granted client_credentials'
no_token_leaked robot
exits 0 mcpknock remove robot

export ROBOT_SECRET=$client_secret
exits 0 add_robot robot '${ROBOT_SECRET}'
tokens expire
works robot
in_no_file "$client_secret"
browsers_opened 0
