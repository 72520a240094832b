import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { findDamage } from "../../src/store/doctor/check.ts";
import { Store } from "../../src/store/index.ts";
import { installation } from "../support/cli.ts";
import { cleanEnv, fsck, git, scratch } from "../support/scratch.ts";
import { diskStore, sessionWith, spoken } from "../support/stores.ts";
import { systemError } from "./faulty-fs.ts";
import { seeded, WHOLE } from "./share.ts";

const WORKER = fileURLToPath(new URL("worker.mjs", import.meta.url));
const LONG = { timeout: 3_600_000 };

function worker(store: Store, id: string, name: string, role: string, rounds: number) {
  const child = spawn(process.execPath, [WORKER, store.root, id, name, role, String(rounds)]);
  onTestFinished(() => void child.kill("SIGKILL"));
  let output = "";
  child.stdout.on("data", (chunk) => {
    output += chunk;
  });
  const done = Promise.all([text(child.stderr), once(child, "close")]).then(([errors]) => {
    expect(errors).toBe("");
    return output.split("\n").slice(0, -1);
  });
  return { child, done };
}

/** Judged by stock git. */
function expectAllThere(store: Store, acknowledged: string[]) {
  const there = new Set<string>();
  for (const { id, path, status } of store.list()) {
    expect(status).toBe("idle");
    fsck(path);
    for (const commit of git(path, "rev-list", "--branches").split("\n")) there.add(`${id} ${commit}`);
  }
  expect(acknowledged.filter((line) => !there.has(line))).toEqual([]);
}

test("random kills lose nothing, and each next run works unaided", LONG, async ({ annotate }) => {
  // In many stores at once, since a run after a kill may wait two seconds for a lock to go stale.
  const [stores, kills] = WHOLE ? [20, 50] : [4, 3];
  const counts = await Promise.all(
    Array.from({ length: stores }, async (_, seed) => {
      const random = seeded(seed + 1);
      const store = diskStore();
      const { id } = sessionWith(store, "a", "b");
      const acknowledged: string[] = [];
      for (let kill = 0; kill < kills; kill++) {
        const { child, done } = worker(store, id, `run ${kill}`, "everything", Infinity);
        await Promise.race([once(child.stdout, "data"), done]);
        await sleep(random() * 100);
        child.kill("SIGKILL");
        acknowledged.push(...(await done));
      }
      await sleep(2100);
      acknowledged.push(...(await worker(store, id, "last", "writer", 1).done));
      return { store, id, acknowledged };
    }),
  );
  for (const { store, id, acknowledged } of counts) {
    expectAllThere(store, acknowledged);
    expect(await findDamage(store.repository(id))).toEqual([]);
    const paths = fs.readdirSync(store.root, { recursive: true, encoding: "utf8" });
    expect(paths.filter((path) => /tmp_|\.lock$|^run\//.test(path))).toEqual([]);
  }
  if (WHOLE) await annotate(`${stores * kills} kills, ${counts.flatMap((one) => one.acknowledged).length} commits`);
});

test(
  "16 writers lose nothing while the session is packed, forked, pushed and collected",
  LONG,
  async ({ annotate }) => {
    const coppice = installation();
    const { store } = coppice;
    const { id, path } = sessionWith(store, "a", "b");
    const remote = scratch();
    git(remote, "init", "-q", "--bare");
    const rounds = WHOLE ? 100 : 5;
    const writers = Array.from({ length: 16 }, (_, at) => worker(store, id, `writer ${at}`, "writer", rounds).done);
    let writing = true;
    const written = Promise.all(writers).finally(() => {
      writing = false;
    });
    async function meanwhile(action: () => Promise<unknown>) {
      let successes = 0;
      while (writing) successes += (await action()) === false ? 0 : 1;
      return successes;
    }
    const forked: string[] = [];
    // Git gives up when a ref or a pack changes under it. That may happen; a loss may not.
    const collect = () => promisify(execFile)("git", ["gc", "-q"], { cwd: path, env: cleanEnv }).catch(() => false);
    const push = async () => (await coppice.run(["push", remote, "-s", id, "--yes"])).code === 0;
    const [acknowledged, ...runs] = await Promise.all([
      written,
      meanwhile(async () => forked.push(...(await worker(store, id, "", "forker", 1).done))),
      meanwhile(push),
      meanwhile(collect),
    ]);

    expect(acknowledged.flat()).toHaveLength(16 * rounds * 2);
    expectAllThere(store, [...acknowledged.flat(), ...forked]);
    await coppice.ok("push", remote, "-s", id, "--yes");
    fsck(remote);
    const pushed = new Set(git(remote, "rev-list", "--all").split("\n"));
    expect(acknowledged.flat().filter((line) => !pushed.has(line.slice(-40)))).toEqual([]);
    const session = store.open(id);
    for (const tip of session.branches().values()) {
      const said = spoken(session, tip).slice(2);
      expect(said.filter((text, at) => at % 2 && text !== said[at - 1])).toEqual([]);
    }
    await coppice.ok("doctor", "-s", id);
    if (WHOLE) {
      expect(Math.min(...runs)).toBeGreaterThan(0);
      await annotate(`forks, pushes and collections that succeeded: ${runs.join(", ")}`);
    }
  },
);

test.each(["EPERM", "ENOTSUP", "EMLINK"])("where a hard link fails with %s, a fork gets copies", (code) => {
  const linkSync = (path: string) => {
    throw systemError(code, { call: "link", path });
  };
  const store = new Store({ fs: { ...fs, linkSync }, root: scratch() });
  const parent = sessionWith(store, "a", "b");
  const fork = store.fork(parent, parent.head);
  fs.rmSync(parent.path, { recursive: true });
  fsck(fork.path);
  expect(spoken(fork)).toEqual(["a", "b"]);
});
