// gate.mjs ORIGIN KEY_FILE forwards requests that bear the key now in the file,
// and answers 401 to the others. It prints its own origin.
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { pipeline } from "node:stream";

const [origin, keyFile] = process.argv.slice(2);

const gate = createServer((incoming, response) => {
  const { method, headers, url } = incoming;
  if (headers.authorization !== `Bearer ${readFileSync(keyFile, "utf8")}`) {
    response.writeHead(401).end();
    return;
  }
  const forwarded = request(origin + url, { method, headers }, (answer) => {
    response.writeHead(answer.statusCode, answer.headers).flushHeaders();
    pipeline(answer, response, () => {});
  });
  forwarded.on("error", () => response.destroy());
  incoming.pipe(forwarded);
});

gate.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${gate.address().port}`));
