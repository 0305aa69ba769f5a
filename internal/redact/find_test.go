package redact

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// check takes a case whose secrets are marked ‹so›, and asks that rewrite marks
// exactly the same.
func check(t *testing.T, marked string, rewrite func(string, Replacer) string) {
	t.Helper()
	plain := strings.NewReplacer("‹", "", "›", "").Replace(marked)
	if got := rewrite(plain, func(s string) string { return "‹" + s + "›" }); got != marked {
		t.Errorf("\n got %s\nwant %s", got, marked)
	}
}

func TestSecretsInURLs(t *testing.T) {
	for _, marked := range []string{
		"https://mcp.example.com:8443/v1/servers/sequential-thinking/mcp",
		"http://[::1]:3000/mcp?transport=sse&debug=true&api-version=2025-03-01-preview&page=2",
		"https://example.com/@acme/notes-server/mcp?tools=docs,acme/web-browser&profile=quiet-otter-x7Kq",
		"https://example.com/mcp?project_ref=qzvkxwpljhgfdsrtmnbc&read_only=true&features=database,docs",
		"https://example.com/mcp?api_key=‹short›&exaApiKey=‹" + key + "›&k=‹s3cr3t!›",
		"https://ann:‹p@ss›@example.com/mcp",
		"https://‹token›@example.com/mcp",
		"https://‹" + key + "›:‹x-oauth-basic›@example.com/mcp",
		"ann:‹pw›@localhost:3000/mcp?token=‹abc›",
		"postgres://app:‹a/b#c›@db:5432/notes?sslmode=require",
		"postgres://app@db/notes",
		"https://example.com/api/mcp/s/‹ZjQ4YTk2MzEtN2QyYi00ZTVm›/mcp",
		"https://example.com/‹3f2b8c1e-9d4a-4e7b-a1c6-5f0e8d7b2a93›/sse",
		"https://example.com/‹fc-8d1e4b7a90c24f6e›/v2/mcp#usage",
		"https://example.com/mcp?‹" + key + "›",
		"https://${HOST}:${PORT}/mcp?key=${KEY}&token=${TOKEN:-‹fallback›}&region=${REGION:-eu}",
		"https://ann:${secret:1}@example.com/${secret:2}/mcp?key=${secret:3}",
	} {
		check(t, marked, InURL)
	}
}

func TestSecretsInHeadersAndVariables(t *testing.T) {
	for _, c := range [][2]string{
		{"Authorization", "Bearer ‹" + key + "›"}, {"Authorization", "‹raw›"}, {"Authorization", "Token token=${T}"},
		{"Authorization", "Bearer ${TOKEN}"}, {"x-api-key", "‹pa$$w${rd›"}, {"Cookie", "‹a=1; b=2›"},
		{"X-Magic", "‹open-sesame-42›"}, {"x-api-key", "‹x9›${cd}‹Qz›"}, {"x-api-key", "‹a$${b}c›"},
		{"CF-Access-Client-Secret", "‹0f1e›"}, {"Accept", "application/json, text/event-stream"},
		{"User-Agent", "notes/1.2"}, {"X-Tenant", "acme-inc"}, {"X-Region", "us-east-1"}, {"X-Stage", "production"},
		{"X-MCP-Toolsets", "repos,issues"}, {"X-Project-Id", "3f2b8c1e-9d4a-4e7b-a1c6-5f0e8d7b2a93"},
	} {
		check(t, c[1], func(value string, r Replacer) string { return InHeader(c[0], value, r) })
	}
	for _, c := range [][2]string{
		{"GITHUB_TOKEN", "‹abc›"}, {"PGPASSWORD", "‹postgres›"}, {"WHATEVER", "‹" + key + "›"},
		{"AWS_SECRET_ACCESS_KEY", "‹/Jalr9UtnF3MI/K7MDENG/bPxRfiCY8q2LmZx4Kd›"}, {"AWS_ACCESS_KEY_ID", "‹AKIAZ7Q4MPLE2XK9TRWB›"},
		{"DATABASE_URL", "postgres://app:‹pw›@db/notes"}, {"DSN", "app:‹pw›@tcp(db:3306)/notes"},
		{"CONNECTION", "Server=db;User Id=sa;Password=‹Tr0ub4dor›;Encrypt=true"},
		{"OPENAPI_HEADERS", `{"Authorization": "Bearer ‹abc›", "Api-Version": "2022-06-28"}`},
		{"WEBHOOK_URL", "https://hooks.example.com/services/T01/B02/‹x8Kd2LmQ9vTz4RbN7cWp1HsY›"},
		{"DEBUG", "1"}, {"NODE_ENV", "production"}, {"MAX_TOKENS", "4096"}, {"USE_AUTH", "true"}, {"AUTH", "none"},
		{"PATH", "/usr/local/bin:/home/ann/.nvm/versions/node/v22.11.0/bin"}, {"LANG", "en_US.UTF-8"},
		{"GOOGLE_APPLICATION_CREDENTIALS", "/home/ann/service-account.json"}, {"SSH_KEY", "~/.ssh/id_ed25519"},
		{"MODEL", "text-embedding-3-large"}, {"AZURE_TENANT_ID", "3f2b8c1e-9d4a-4e7b-a1c6-5f0e8d7b2a93"},
		{"API_KEY", "${API_KEY}"}, {"OTHER", "${X:-‹" + key + "›}"},
	} {
		check(t, c[1], func(value string, r Replacer) string { return InVariable(c[0], value, r) })
	}
	for _, marked := range []string{"ann:‹p:w›", "‹apikey›:", "ann:${PASSWORD}", "${PAIR}"} {
		check(t, marked, InBasic)
	}
}

func TestSecretsInArguments(t *testing.T) {
	for _, marked := range []string{
		"npx|-y|@modelcontextprotocol/server-filesystem@2025.8.21|/home/ann/Documents/Q4Report2025Final|~/src|./a",
		`node|C:\Users\ann\AppData\Roaming\npm\index.js|/tmp/go-build2847193056/b001/tool.test|MyCompanyInternalToolsServer`,
		"uvx|--from|git+https://example.com/acme/notes@v1.2.3|awslabs.aws-documentation-mcp-server@latest|sk-learn-mcp-server",
		"docker|run|-i|--rm|-e|GITHUB_TOKEN|-u|1000:1000|-p|8080:80|-v|/a:/b:ro|example.com/mcp/auth:1.2|vault-secret:latest",
		"docker|run|notes:1@sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
		"deno|run|npm:notes@1.2.3|jsr:@acme/notes|git@example.com:acme/notes.git",
		"tool|--no-auth|serve|--auth|oauth|--key-file|key.pem|--token-limit|9000|--api-key|--verbose|--max-tokens=5",
		"tool|--project-id|3f2b8c1e-9d4a-4e7b-a1c6-5f0e8d7b2a93|needs=NOTES_API_KEY|--token|${TOKEN}",
		"tool|--api-key|‹abc›|--token=‹d e f›|--password|‹-dash›|-u|ann:‹pw›|‹" + key + "›|--k=‹" + key + "›",
		"tool|‹ZjQ4YTk2MzEtN2QyYi00ZTVmLTk4Yw==›|‹9f86d081884c7d659a2feaa0c55ad015›",
		"npx|mcp-remote|https://example.com/mcp?key=‹abc›|--header|Authorization: Bearer ‹def›|--header|X-Magic:‹s3same!›|-H|Accept: text/plain",
		"tool|Authorization: Bearer ‹abc›|Authorization:${AUTH}|x-api-key:‹def›",
		"docker|run|-e|API_KEY=‹a;b›|--env=DB_PASSWORD=‹c›|-e|DEBUG=1|postgresql://app:‹pw›@db/notes",
		"tool|jdbc:sqlserver://db;user=sa;password=‹pw›|Server=db;Pwd=‹pw›;",
		`tool|--config|{"apiKey":"‹abc›","nested":{"token":"‹d e›"},"debug":true}`,
		"sh|-c|API_TOKEN=‹abc› exec tool --secret '‹d e›' --port 80",
	} {
		check(t, marked, func(line string, r Replacer) string { return strings.Join(InArgs(strings.Split(line, "|"), r), "|") })
	}
}

func TestFindListsEachSecretAsAServerWouldSeeIt(t *testing.T) {
	got := Find("https://example.com/mcp?key=a%2Fb",
		map[string]string{"Authorization": "Basic YW5uOmh1bnRlcjI=", "X-Key": key},
		map[string]string{"TOKEN": key, "DEBUG": "1"}, []string{"tool", "--token", "${T}"})
	if want := []string{"a/b", "a%2Fb", "YW5uOmh1bnRlcjI=", "hunter2", key}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSecretName(t *testing.T) {
	for want, names := range map[bool]string{
		true: "api_key apiKey APIKEY x-api-key Authorization Proxy-Authorization GITHUB_TOKEN --password PGPASSWORD DB_PASS " +
			"client_secret Cookie GH_PAT key sig MYSQL_PWD session_id Ocp-Apim-Subscription-Key API_KEY_2 OPENAI_KEY_PROD",
		false: "DEBUG PATH PWD MAX_TOKENS KEYBOARD MONKEY AUTHOR TOKEN_URL --key-file SSH_AUTH_SOCK AUTH_MODE --no-auth " +
			"TOKENIZER PUBLIC_KEY JIRA_PROJECT_KEY client_id BYPASS -e",
	} {
		for name := range strings.FieldsSeq(names) {
			if SecretName(name) != want {
				t.Errorf("SecretName(%q) = %v", name, !want)
			}
		}
	}
}

// Looks alone cannot be certain, so this states how often they may be wrong.
func TestGeneratedKeysAreRecognisedAndNeverTakenForPlaceholders(t *testing.T) {
	const lower, digits, keys = "abcdefghijklmnopqrstuvwxyz", "0123456789", 2000
	base62 := lower + strings.ToUpper(lower) + digits
	source := rand.New(rand.NewPCG(1, 2))
	for _, alphabet := range []string{"abcdef" + digits, lower + digits, base62, base62 + "-_", base62 + "+/"} {
		missed := 0
		for range keys {
			word := make([]byte, 32)
			for i := range word {
				word[i] = alphabet[source.IntN(len(alphabet))]
			}
			if len(Find("", nil, nil, []string{"tool", string(word)})) == 0 {
				missed++
			}
			if Placeholder(string(word)) {
				t.Errorf("%s was taken for a placeholder", word)
			}
		}
		if missed*100 > keys*4 {
			t.Errorf("%d of %d keys from %q were missed", missed, keys, alphabet)
		}
	}
}

func TestFindingChangesNothingButSecrets(t *testing.T) {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom(strings.Fields(
		`https:// ${ ${A} ${A:- ${secret:1} } $ : @ / ? & = # ; " ' -- - token key Bearer `+key)))
	text := rapid.Map(rapid.SliceOf(piece), func(p []string) string { return strings.Join(p, "") })
	rapid.Check(t, func(t *rapid.T) {
		name, s := text.Draw(t, "name"), text.Draw(t, "text")
		same := strings.Clone
		for _, got := range []string{InURL(s, same), InBasic(s, same), InHeader(name, s, same), InVariable(name, s, same), InArgs([]string{name, s}, same)[1]} {
			if got != s {
				t.Fatalf("%q became %q", s, got)
			}
		}
	})
}
