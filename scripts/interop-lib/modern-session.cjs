// Runs a client that speaks only 2026-07-28 against a command that leads to
// server-everything, which speaks only the older protocol. It prints what it saw.
const { Client } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

const patience = 20_000;
const client = new Client(
  { name: "modern-session", version: "1" },
  {
    capabilities: { sampling: {}, elicitation: { form: {} }, roots: {} },
    versionNegotiation: { mode: { pin: "2026-07-28" } },
  },
);
client.setRequestHandler("roots/list", () => ({ roots: [{ uri: "file:///first" }] }));
client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { name: "elicited" } }));
client.setRequestHandler("sampling/createMessage", () => ({
  model: "none",
  role: "assistant",
  content: { type: "text", text: "sampled" },
}));

async function call(name, args = {}, options = {}) {
  const { content } = await client.callTool({ name, arguments: args }, { timeout: patience, ...options });
  return content.map(({ text }) => text).join("\n");
}

// Progress is taken off the transport: the SDK drops what arrives in one read
// with its call's result.
async function progress(transport) {
  const reports = [];
  const deliver = transport.onmessage;
  transport.onmessage = (message) => {
    if (message.method === "notifications/progress") reports.push(message.params.progress);
    deliver(message);
  };
  await call("trigger-long-running-operation", { duration: 1, steps: 4 }, { onprogress() {} });
  return reports;
}

async function update() {
  const updated = new Promise((resolve, reject) => {
    client.setNotificationHandler("notifications/resources/updated", ({ params }) => resolve(params.uri));
    setTimeout(reject, patience, new Error("gave up waiting for a resource update")).unref();
  });
  await client.listen({ resourceSubscriptions: ["demo://resource/dynamic/text/1"] });
  await call("toggle-subscriber-updates");
  const uri = await updated;
  await call("toggle-subscriber-updates");
  return uri;
}

async function main() {
  const [command, ...args] = process.argv.slice(2);
  const transport = new StdioClientTransport({ command, args });
  await client.connect(transport);
  try {
    const seen = {
      sampling: await call("trigger-sampling-request", { prompt: "hello" }),
      elicitation: await call("trigger-elicitation-request"),
      roots: await call("get-roots-list"),
      progress: await progress(transport),
      update: await update(),
    };
    console.log(JSON.stringify(seen, null, 1));
  } finally {
    await client.close();
  }
}

main();
