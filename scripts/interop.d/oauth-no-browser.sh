# oidc-provider: sign in from another machine, pasting the redirect back

start_issuer opaque

begin_sign_in add notes "$gate/mcp" --oauth --no-browser
browsers_opened 0
PERSON=remote "$BROWSER" "$page" >&"$keyboard"
end_sign_in 0
works notes

# The redirect of another sign-in is refused, and the grant in use is kept.
begin_sign_in auth notes --oauth --no-browser
PERSON=remote "$BROWSER" "$page" | sed 's/state=/&other/' >&"$keyboard"
end_sign_in 3
says state
logged 1 'granted authorization_code'
works notes
no_token_leaked notes
