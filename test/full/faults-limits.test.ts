// Limits, just under and far over, through the program with its heap capped. The heavy ones run in `test:faults`.
import fs from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { LIMITS } from "../faults/limits.ts";
import { WHOLE } from "../faults/share.ts";
import { installation } from "../support/cli.ts";
import { scratch } from "../support/scratch.ts";

const USAGE = fileURLToPath(new URL("../faults/usage.cjs", import.meta.url));

const cases = Object.entries(LIMITS)
  .filter(([, { heavy }]) => WHOLE || !heavy)
  .flatMap(([name, limit]) => (["under", "over"] as const).map((side) => [name, side, limit] as const));

test.for(cases)("%s, %s the limit", { timeout: 1_800_000 }, async ([, side, limit], { annotate }) => {
  const { memory = 400, heavy } = limit;
  const USAGE_FILE = join(scratch(), "usage");
  const coppice = installation({ env: { COPPICE_MODEL: "offline/echo" } });
  const run = await limit.with(limit[side], coppice);
  const { args, env, stdin } = Array.isArray(run) ? { args: run, env: {}, stdin: undefined } : run;
  const NODE_OPTIONS = `--max-old-space-size=${memory} --require "${USAGE}"`;
  const { code, stdout, stderr } = await coppice.run(args, { env: { ...env, NODE_OPTIONS, USAGE_FILE }, stdin });

  const more = limit.afterwards ? await coppice.ok(...limit.afterwards) : "";
  const output = `${more}${stdout.slice(-100_000)}\n${stderr.slice(-2000)}`;
  expect(limit.refusal.test(output), output.slice(-600)).toBe(side === "over");
  expect(side === "under" ? [0] : [0, 1, 2], output.slice(-600)).toContain(code);
  const { mebibytes, seconds } = JSON.parse(fs.readFileSync(USAGE_FILE, "utf8"));
  if (WHOLE) await annotate(`${Math.round(mebibytes)} MiB, ${seconds.toFixed(1)} s`);
  expect(mebibytes).toBeLessThan(memory);
  // Processor time, which a busy machine does not stretch.
  expect(seconds).toBeLessThan(heavy ? 300 : 30);
});
