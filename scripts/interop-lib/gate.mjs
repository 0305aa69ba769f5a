// gate.mjs ORIGIN KEY_FILE forwards requests that bear the key now in the file,
// and answers 401 to the others. It prints its own origin, then a line for each
// request that it lets in.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { forward } from "./forward.cjs";

const [origin, keyFile] = process.argv.slice(2);

const gate = createServer((incoming, response) => {
  if (incoming.headers.authorization !== `Bearer ${readFileSync(keyFile, "utf8")}`) {
    response.writeHead(401).end();
    return;
  }
  console.log("admitted");
  forward(origin, incoming, response);
});

gate.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${gate.address().port}`));
