import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";

export interface Launch {
  command: string[];
  cwd: string;
  env: Record<string, string | undefined>;
}

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]!;

export function start({ command: [program, ...args], cwd, env }: Launch) {
  return spawn(program!, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
}

/** A run that fails, or does not print what it should, ends the benchmark: it would be no measure of the work. */
export async function run(launch: Launch, expected = "") {
  const started = performance.now();
  const child = start(launch);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  const ms = performance.now() - started;
  if (code !== 0 || !stdout.includes(expected)) {
    throw new Error(`${launch.command.join(" ")} gave ${code}:\n${stdout.slice(0, 500)}\n${stderr.slice(0, 2000)}`);
  }
  return { ms, stdout, stderr };
}

export const timed = (launch: Launch, expected?: string) => async () => (await run(launch, expected)).ms;

export const clocked = (work: () => unknown) => async () => {
  const started = performance.now();
  await work();
  return performance.now() - started;
};

/** Medians, after one round to warm up. The contenders take turns, so that a slow moment hits them alike. */
export async function medians<T extends (() => Promise<number>)[]>(rounds: number, ...contenders: T) {
  const samples = contenders.map((): number[] => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [at, contender] of contenders.entries()) samples[at]!.push(await contender());
  }
  return samples.map((values) => median(values.slice(1))) as { [K in keyof T]: number };
}

/** Runs a Node program, and also gives its peak resident memory in MB. */
export async function runWithMemory(launch: Launch, expected?: string) {
  const [program, ...args] = launch.command;
  const probe = resolve("test/bench/peak-memory.cjs");
  const result = await run({ ...launch, command: [program!, "-r", probe, ...args] }, expected);
  return { ...result, mb: peakMegabytes(result.stderr) };
}

export const peakMegabytes = (status: string) => Number(/VmHWM:\s*(\d+)/.exec(status)![1]) / 1000;

export const diskMegabytes = (path: string) => Number.parseInt(execFileSync("du", ["-sk", path]).toString(), 10) / 1000;

export const count = (number: number) => number.toLocaleString("en-US");

export function heading(title: string) {
  console.log(`\n### ${title}\n\n| Work | Coppice | Against | Ratio | Target |\n|---|---|---|---|---|`);
}

export const figure = (value: number) =>
  value >= 100 ? count(Math.round(value)) : String(Number(value.toPrecision(2)));

/** `target` is the highest ratio that meets it. */
export function row(work: string, unit: string, ours: number, against: string, theirs: number, target?: number) {
  const ratio = ours / theirs;
  const verdict = target === undefined ? "" : `${target}, ${ratio <= target ? "met" : "**missed**"}`;
  const cells = [work, `${figure(ours)} ${unit}`, `${against} ${figure(theirs)} ${unit}`, figure(ratio), verdict];
  console.log(`| ${cells.join(" | ")} |`);
}
