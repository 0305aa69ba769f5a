// Runs the TypeScript SDK's client against server-everything, at a URL or behind
// a command, through every kind of message that a server sends to a client. It
// prints what it saw, less what differs from one run to the next.
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { SSEClientTransport } = require("@modelcontextprotocol/sdk/client/sse.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");
const types = require("@modelcontextprotocol/sdk/types.js");
const { setTimeout: sleep } = require("node:timers/promises");

const patience = 20_000;
const client = new Client(
  { name: "sdk-session", version: "1" },
  { capabilities: { sampling: {}, elicitation: { form: {} }, roots: { listChanged: true } } },
);
const call = (name, args = {}) => client.callTool({ name, arguments: args }, undefined, { timeout: patience });

let roots = [{ uri: "file:///first", name: "first" }];
client.setRequestHandler(types.ListRootsRequestSchema, () => ({ roots }));

// Notifications are taken off the transport: the SDK drops progress that
// arrives in one read with its call's result.
const notifications = [];
const heard = (method) => notifications.filter((n) => n.method === `notifications/${method}`).map((n) => n.params);

async function until(what, found) {
  for (const deadline = Date.now() + patience; Date.now() < deadline; await sleep(20)) {
    const value = await found();
    if (value) return value;
  }
  throw new Error(`gave up waiting for ${what}`);
}

// Calls a tool that asks the client something, and returns both directions.
async function answering(schema, answer, tool, args) {
  let asked;
  client.setRequestHandler(schema, (request) => {
    asked = request.params;
    return answer();
  });
  const result = await call(tool, args);
  if (!asked) throw new Error(`${tool} asked nothing: ${JSON.stringify(result)}`);
  return { asked, result };
}

const sample = (answer) =>
  answering(types.CreateMessageRequestSchema, answer, "trigger-sampling-request", { prompt: "héllo 世界" });
const elicit = (answer) => answering(types.ElicitRequestSchema, () => answer, "trigger-elicitation-request");

const steps = {
  server: () => ({ info: client.getServerVersion(), instructions: client.getInstructions() }),
  tools: () => client.listTools(),
  prompts: () => client.listPrompts(),
  resources: () => client.listResources(),
  templates: () => client.listResourceTemplates(),
  completion: () =>
    client.complete({
      ref: { type: "ref/prompt", name: "completable-prompt" },
      argument: { name: "department", value: "E" },
    }),
  image: () => call("get-tiny-image"),
  toolError: () => call("get-sum", { a: "two" }),
  rpcError: () => client.getPrompt({ name: "no-such-prompt" }).catch(({ code, message }) => ({ code, message })),

  async progress() {
    const params = { name: "trigger-long-running-operation", arguments: { duration: 1, steps: 4 } };
    const result = await client.callTool(params, undefined, { onprogress() {} });
    return { result, reports: heard("progress").map(({ progress, total }) => `${progress}/${total}`) };
  },

  sampling: () => sample(() => ({ model: "none", role: "assistant", content: { type: "text", text: "sampled" } })),
  samplingRefused: () => sample(() => Promise.reject(new types.McpError(-1, "The user said no"))),
  elicitation: () => elicit({ action: "accept", content: { name: "elicited", integer: 7 } }),
  elicitationDeclined: () => elicit({ action: "decline" }),

  async roots() {
    const before = await call("get-roots-list");
    roots = [...roots, { uri: "file:///second", name: "second" }];
    await client.sendRootsListChanged();
    await until("the server to read the roots again", () => heard("message").some((m) => /2 root/.test(m.data)));
    return { before, after: await call("get-roots-list") };
  },

  // The server logs each change of subscription at the level `info`.
  async logging() {
    const logged = (uri) => heard("message").find((m) => m.data.includes(uri));
    await client.setLoggingLevel("error");
    await client.unsubscribeResource({ uri: "test://quiet" });
    await client.setLoggingLevel("info");
    await client.unsubscribeResource({ uri: "test://loud" });
    const { level } = await until("a log message", () => logged("test://loud"));
    return { level, heardBelowLevel: Boolean(logged("test://quiet")) };
  },

  async subscription() {
    await client.subscribeResource({ uri: "demo://resource/dynamic/text/1" });
    await call("toggle-subscriber-updates");
    const update = await until("a resource update", () => heard("resources/updated")[0]);
    await call("toggle-subscriber-updates");
    return update;
  },

  async listChanged() {
    const before = heard("resources/list_changed").length;
    await call("gzip-file-as-resource", { name: "made.gz", data: "data:text/plain,made" });
    await until("a list change", () => heard("resources/list_changed").length > before);
    return (await client.listResources()).resources.filter(({ name }) => name === "made.gz");
  },
};

function transportTo([command, ...args]) {
  if (!command.startsWith("http://")) return new StdioClientTransport({ command, args });
  const Transport = command.endsWith("/sse") ? SSEClientTransport : StreamableHTTPClientTransport;
  return new Transport(new URL(command));
}

async function main() {
  const transport = transportTo(process.argv.slice(2));
  transport.onmessage = (message) => message.id === undefined && notifications.push(message);
  await client.connect(transport);
  const seen = {};
  try {
    for (const [name, step] of Object.entries(steps)) {
      try {
        seen[name] = await step();
      } catch (cause) {
        throw new Error(`the step "${name}" failed`, { cause });
      }
    }
  } finally {
    await client.close();
  }
  console.log(JSON.stringify(seen, null, 1));
}

main();
