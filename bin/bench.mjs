// `npm run bench`: installs the peers apart from the project, then runs the benchmark under Node 24 with only loopback.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { root } from "./setup.mjs";

const PEERS = ["@earendil-works/pi-coding-agent", "@openai/codex"];
const cache = `${root}.cache`;
const toStderr = ["ignore", 2, 2];

function node24() {
  if (process.env.BENCH_NODE) return process.env.BENCH_NODE;
  if (Number.parseInt(process.versions.node, 10) >= 24) return process.execPath;
  const installed = `${cache}/node24/bin/node`;
  const create = ["create", "-y", "-q", "-p", `${cache}/node24`, "-c", "conda-forge", "nodejs=24"];
  if (!existsSync(installed)) spawnSync("micromamba", create, { stdio: toStderr });
  if (existsSync(installed)) return installed;
  console.error("The peers need Node 24. Run this under it, or set BENCH_NODE to its path.");
  process.exit(1);
}

const node = node24();
const env = {
  ...process.env,
  PATH: `${dirname(node)}:${process.env.PATH}`,
  BENCH_PEERS: `${cache}/peers/node_modules`,
};
if (!PEERS.every((peer) => existsSync(`${env.BENCH_PEERS}/${peer}`))) {
  execFileSync("npm", ["install", "--prefix", `${cache}/peers`, ...PEERS], { env, stdio: toStderr });
}
await import("./bundle.mjs");

const isolated = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
const canIsolate = spawnSync(isolated[0], [...isolated.slice(1), "true"]).status === 0;
const [program, ...args] = [...(canIsolate ? isolated : []), node, "test/bench/main.ts", ...process.argv.slice(2)];
process.exitCode = spawnSync(program, args, { cwd: root, env, stdio: "inherit" }).status ?? 1;
