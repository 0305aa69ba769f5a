// issuer.cjs ORIGIN jwt|opaque CLIENT_SECRET runs oidc-provider, and a gate that
// lets only its access tokens through to the MCP server at ORIGIN. It prints
// "ready ISSUER GATE", and then a line for each thing that a check may count.
const { generateKeyPairSync, randomBytes } = require("node:crypto");
const { once } = require("node:events");
const { createServer } = require("node:http");
const { createRemoteJWKSet, jwtVerify } = require("jose");
const { Provider, errors } = require("oidc-provider");
const { forward } = require("./forward.cjs");

const [origin, accessTokenFormat, clientSecret] = process.argv.slice(2);
const scope = "mcp:use";
const metadataPath = "/.well-known/oauth-protected-resource/mcp";

let lifetime = 3600;
const live = new Set();
const grantIds = new Set();

function configuration(resource) {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const confidential = { client_secret: clientSecret, redirect_uris: [], response_types: [] };
  return {
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    cookies: { keys: [randomBytes(32).toString("hex")] },
    clients: [{ client_id: "robot", grant_types: ["client_credentials"], ...confidential }],
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    pkce: { required: () => true },
    rotateRefreshToken: true,
    // Many groups make a JWT longer than an item of any keychain.
    extraTokenClaims: () => ({ groups: Array.from({ length: 100 }, () => randomBytes(16).toString("hex")) }),
    ttl: { AccessToken: () => lifetime, ClientCredentials: () => lifetime },
    features: {
      registration: { enabled: true },
      clientCredentials: { enabled: true },
      deviceFlow: { enabled: true },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo(_, indicator) {
          if (indicator !== resource) throw new errors.InvalidTarget();
          return { scope, accessTokenFormat };
        },
      },
    },
  };
}

function observe(provider) {
  provider.on("registration_create.success", () => console.log("registered"));
  provider.on("grant.saved", (grant) => grantIds.add(grant.jti));
  provider.on("grant.success", ({ oidc, body }) => {
    live.add(body.access_token);
    console.log(`granted ${oidc.params.grant_type.split(":").at(-1)}`);
    for (const token of [body.access_token, body.refresh_token]) if (token) console.log(`token ${token}`);
  });
  for (const step of ["registration_create", "authorization", "device_authorization", "grant"]) {
    provider.on(`${step}.error`, (_, e) => console.log(`refused ${e.error}: ${e.error_detail ?? e.error_description}`));
  }
}

// claimsReader reads a token as a resource server would: by its signature, or
// by asking the issuer.
function claimsReader(provider) {
  const keys = createRemoteJWKSet(new URL(`${provider.issuer}/jwks`));
  return {
    jwt: async (token) => (await jwtVerify(token, keys, { issuer: provider.issuer })).payload,
    opaque: async (token) => (await provider.AccessToken.find(token)) ?? provider.ClientCredentials.find(token),
  }[accessTokenFormat];
}

function controls(provider) {
  return {
    "/control/expire": () => live.clear(),
    "/control/shorten": () => (lifetime = 3),
    "/control/revoke": async () => {
      live.clear();
      for (const id of grantIds) await (await provider.Grant.find(id))?.destroy();
    },
  };
}

function guard(provider, resource) {
  const claimsOf = claimsReader(provider);
  const control = controls(provider);
  const challenge = `Bearer resource_metadata="${new URL(metadataPath, resource)}", scope="${scope}"`;
  return async (request, response) => {
    if (request.url === metadataPath) {
      const metadata = { resource, authorization_servers: [provider.issuer], scopes_supported: [scope] };
      return response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(metadata));
    }
    if (control[request.url]) {
      await control[request.url]();
      return response.end();
    }
    const token = request.headers.authorization?.replace(/^Bearer /, "");
    const claims = live.has(token) && (await claimsOf(token).catch(() => {}));
    if (claims?.aud === resource && claims.scope?.split(" ").includes(scope)) return forward(origin, request, response);
    if (token) console.log("turned away");
    response.writeHead(401, { "www-authenticate": challenge + (token ? ', error="invalid_token"' : "") }).end();
  };
}

async function listen() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  return [server, `http://127.0.0.1:${server.address().port}`];
}

Promise.all([listen(), listen()]).then(([[issuerServer, issuer], [gateServer, gate]]) => {
  const provider = new Provider(issuer, configuration(`${gate}/mcp`));
  observe(provider);
  issuerServer.on("request", () => console.log("asked")).on("request", provider.callback());
  gateServer.on("request", guard(provider, `${gate}/mcp`));
  console.log(`ready ${issuer} ${gate}`);
});
