import { resolve } from "node:path";
import { node, PI } from "./bench.ts";
import { run } from "./measure.ts";

/** Loading the library is not counted, for either side. */
export async function libraryCall(call: string, args: string[], rounds = 6) {
  const library = call.startsWith("pi") ? `${PI}/dist/core/session-manager.js` : resolve("dist/store.js");
  const { stdout } = await run(
    node([resolve("test/bench/library-call.mjs"), call, library, ...args], { ROUNDS: rounds }),
  );
  return JSON.parse(stdout) as { cold: number; warm: number; count: number };
}
