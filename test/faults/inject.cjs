// Preloaded into the program: each call that changes the real disk is a step. FAULT is `KIND:STEP`, where KIND is
// `kill` or an error code. STEP is a number, or how the step starts.
// The steps taken are listed in FAULT_LOG.
const fs = require("node:fs");

const [kind, target] = process.env.FAULT.split(":");
const log = fs.openSync(process.env.FAULT_LOG, "w");
let step = 0;
let inside = false;

for (const name of "open writeFile fsync mkdir rename link symlink unlink rmdir rm".split(" ")) {
  const call = fs[`${name}Sync`];
  fs[`${name}Sync`] = (...args) => {
    if (inside || (name === "open" && !/[wa]/.test(args[1]))) return call(...args);
    fs.writeSync(log, `${name} ${args[0]}\n`);
    if (step++ === Number(target) || `${name} ${args[0]}`.startsWith(target)) {
      if (kind === "kill") process.kill(process.pid, "SIGKILL");
      throw Object.assign(new Error(`${kind}: injected, ${name}`), { code: kind, syscall: name });
    }
    inside = true;
    try {
      return call(...args);
    } finally {
      inside = false;
    }
  };
}
require("node:module").syncBuiltinESMExports();
