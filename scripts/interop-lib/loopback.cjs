// Preloaded into servers that listen on every interface and have no setting
// for it. It keeps them on loopback, and reports the port that they were given.
const { Server } = require("node:net");

const listen = Server.prototype.listen;
Server.prototype.listen = function (port, ...rest) {
  this.once("listening", () => console.log(`loopback port ${this.address().port}`));
  const callback = rest.find((argument) => typeof argument === "function");
  return listen.call(this, Number(port), "127.0.0.1", callback);
};
