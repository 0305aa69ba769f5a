const { request } = require("node:http");
const { pipeline } = require("node:stream");

// forward passes a request on to origin, and streams the answer back.
exports.forward = (origin, incoming, response) => {
  const { method, headers, url } = incoming;
  const forwarded = request(origin + url, { method, headers }, (answer) => {
    response.writeHead(answer.statusCode, answer.headers).flushHeaders();
    pipeline(answer, response, () => {});
  });
  forwarded.on("error", () => response.destroy());
  incoming.pipe(forwarded);
};
