// codex-session.mjs RESULTS keeps one `codex app-server` thread open. Each line
// of stdin is a tool call for it, and adds a line to the file RESULTS. No model
// takes part.
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const codex = spawn("codex", ["app-server"], { stdio: ["pipe", "pipe", "inherit"] });
codex.on("exit", () => process.exit());
process.on("SIGTERM", () => codex.stdin.end());

const waiting = new Map();
createInterface(codex.stdout).on("line", (line) => {
  console.log(line);
  const message = JSON.parse(line);
  if (!message.method) waiting.get(message.id)(message.result ?? { error: message.error });
});

const send = (message) => codex.stdin.write(`${JSON.stringify(message)}\n`);

function ask(method, params) {
  const id = waiting.size;
  send({ id, method, params });
  return new Promise((resolve) => waiting.set(id, resolve));
}

await ask("initialize", { clientInfo: { name: "interop", version: "1" } });
send({ method: "initialized" });
const { thread } = await ask("thread/start", { cwd: process.cwd(), ephemeral: true });

for await (const line of createInterface(process.stdin)) {
  const result = await ask("mcpServer/tool/call", { threadId: thread.id, ...JSON.parse(line) });
  appendFileSync(process.argv[2], `${JSON.stringify(result)}\n`);
}
