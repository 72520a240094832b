import { spawn } from "node:child_process";
import { once } from "node:events";
import { stripVTControlCharacters } from "node:util";
import xterm from "@xterm/headless";
import type { Launch } from "./measure.ts";

const TAIL = 20_000;
const PATIENCE_MS = 60_000;

/** Runs a program on a pseudo-terminal that answers its queries as a real one would. */
export function inTerminal({ command, cwd, env }: Launch) {
  const quoted = command.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
  const child = spawn("script", ["-qE", "never", "-c", `stty cols 120 rows 40; exec ${quoted}`, "/dev/null"], {
    cwd,
    env,
  });
  const terminal = new xterm.Terminal({ cols: 120, rows: 40, allowProposedApi: true });
  terminal.onData((answer) => child.stdin.write(answer));
  child.stdin.on("error", () => {});
  let output = "";
  let isStarting = true;
  child.stdout.setEncoding("utf8").on("data", (chunk) => {
    output = (output + chunk).slice(-TAIL);
    if (isStarting) terminal.write(chunk);
  });
  return {
    /** Types, and waits until the program has drawn `expected`. */
    async type(keys: string, expected: string | RegExp) {
      output = "";
      child.stdin.write(keys);
      const signal = AbortSignal.timeout(PATIENCE_MS);
      while (!stripVTControlCharacters(output).match(expected)) {
        await once(child.stdout, "data", { signal }).catch(() => {
          throw new Error(`${JSON.stringify(keys)} never drew ${expected}:\n${output.slice(-2000)}`);
        });
      }
      isStarting = false;
    },
    async close() {
      child.kill("SIGKILL");
      await once(child, "exit");
    },
  };
}
