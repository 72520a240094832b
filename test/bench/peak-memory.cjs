const fs = require("node:fs");

process.on("exit", () => fs.writeSync(2, fs.readFileSync("/proc/self/status")));
