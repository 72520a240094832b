import { spawn } from "node:child_process";
import type { Socket } from "node:net";

/**
 * Has a shell script run once Coppice has ended, however it ends: the shell waits for its input to close. The script
 * finds `args` in `$@`, and the last line written to the returned socket in `$last`.
 */
export function afterExit(script: string, ...args: string[]): Socket {
  const child = spawn(
    "/bin/sh",
    ["-c", `while read -r line; do last=$line; done\n${script}`, "coppice-watchdog", ...args],
    {
      cwd: "/",
      env: { PATH: "/usr/bin:/bin" },
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    },
  );
  child.on("error", () => {}).unref();
  return (child.stdin as Socket).on("error", () => {}).unref();
}
