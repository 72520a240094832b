// Preloaded into the program: writes down its peak memory and processor time.
const fs = require("node:fs");

process.on("exit", () => {
  // The peak in `resourceUsage` starts from that of the parent process.
  const mebibytes = Number(/VmHWM:\s*(\d+)/.exec(fs.readFileSync("/proc/self/status", "utf8"))[1]) / 1024;
  fs.writeFileSync(process.env.USAGE_FILE, JSON.stringify({ mebibytes, seconds: process.cpuUsage().user / 1e6 }));
});
