// Operations that use the git program or the workspace cannot run on memfs. Here the whole program is killed, or one
// call fails, at each step on a real disk. That shows nothing about power cuts.
import fs from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { findDamage } from "../../src/store/doctor/check.ts";
import { installation } from "../support/cli.ts";
import { git, scratch, writeFiles } from "../support/scratch.ts";
import { assistant, diskStore, spoken, user } from "../support/stores.ts";
import { tree } from "../workspace/harness.ts";
import { seeded, shareOf } from "./share.ts";

const INJECT = fileURLToPath(new URL("inject.cjs", import.meta.url));
const CODES = ["ENOSPC", "EIO", "EACCES"];
type Coppice = ReturnType<typeof installation>;

const everything = (folder: string) => fs.readdirSync(folder, { recursive: true, encoding: "utf8" });

function view({ home, cwd }: Coppice) {
  const store = diskStore(home);
  const sessions = store
    .list()
    .map(({ id }) => spoken(store.open(id)).filter((text) => !text.includes("the next run")));
  return JSON.stringify([sessions.filter((texts) => texts.length > 0), tree(cwd)], null, 1);
}

/** After a fault and one ordinary run, all is as before or as after; and the command can be given again. */
async function tryEveryStep(coppice: Coppice, args: string[], done = () => {}) {
  const saved = scratch();
  const folders = [coppice.home, coppice.cwd];
  fs.mkdirSync(coppice.home, { recursive: true });
  for (const [at, folder] of folders.entries()) fs.cpSync(folder, join(saved, `${at}`), { recursive: true });
  const log = join(saved, "steps");
  const run = (fault: string) => {
    for (const [at, folder] of folders.entries()) {
      fs.rmSync(folder, { recursive: true });
      fs.cpSync(join(saved, `${at}`), folder, { recursive: true });
    }
    return coppice.run(args, { env: { NODE_OPTIONS: `--require "${INJECT}"`, FAULT: fault, FAULT_LOG: log } });
  };
  const before = view(coppice);
  expect(await run("none:-1")).toMatchObject({ code: 0 });
  const after = view(coppice);
  expect(after).not.toBe(before);

  const steps = fs.readFileSync(log, "utf8").trim().split("\n");
  const faults = steps.flatMap((_, at) => [`kill:${at}`, `${CODES[at % 3]}:${at}`]);
  for (const fault of shareOf(faults, 2, seeded(1))) {
    const [kind, at] = fault.split(":");
    const label = `${fault}, ${steps[Number(at)]}`;
    const { code, stderr } = await run(fault);
    if (code) expect(stderr, label).toContain(kind);
    if (code === 0) done();
    for (const lock of everything(coppice.home).filter((path) => path.endsWith(".lock"))) {
      fs.utimesSync(join(coppice.home, lock), 1, 1);
    }
    expect(await coppice.run(["-c", "-m", "offline/echo", "the next run"]), label).toMatchObject({ code: 0 });
    const state = view(coppice);
    if (code === 0 || state !== before) expect(state, label).toBe(after);
    const store = diskStore(coppice.home);
    for (const { id } of store.list()) expect(await findDamage(store.repository(id)), label).toEqual([]);
    expect(
      everything(coppice.home).filter((path) => /tmp_|\.lock$|^(run|tmp)\//.test(path)),
      label,
    ).toEqual([]);
    if (state === before) {
      expect(await coppice.run(args), label).toMatchObject({ code: 0 });
      done();
    }
  }
  return `${steps.length} steps`;
}

function sessionIn({ store, cwd }: Coppice, prompt = "one") {
  const session = store.create({ id: "shared", name: "shared", workspace: cwd });
  session.append(user(prompt));
  session.append(assistant("two"));
  return session;
}

const LONG = { timeout: 3_600_000 };

test.for(["a new session", "more of a session"])("pulling %s is whole or absent", LONG, async (what, { annotate }) => {
  const [there, here, remote] = [installation(), installation(), scratch()];
  git(remote, "init", "-q", "--bare");
  const session = sessionIn(there);
  await there.ok("push", remote, "--yes");
  if (what === "more of a session") {
    await here.ok("pull", remote, "shared");
    session.createBranch("side", session.head);
    session.append(user("three"));
    await there.ok("push", remote, "--yes");
  }
  await annotate(await tryEveryStep(here, ["pull", remote, "shared"]));
});

function beforeRestore() {
  const coppice = installation();
  const session = sessionIn(coppice);
  const files = (states: Record<string, string | null>) => ({
    files: Object.entries(states).map(([path, text]) => ({
      path,
      content: text === null ? null : { mode: "file" as const, data: Buffer.from(text) },
    })),
  });
  const { commit } = session.append(user("change them"));
  session.append({ kind: "files", text: "before" }, files({ a: "old", "in/b": "old", deleted: "old" }));
  const changed = files({ a: "new", "in/b": "new", deleted: null, "made/c": "new" });
  session.append({ kind: "tool", callId: "1", tool: "shell", text: "done" }, changed);
  writeFiles(coppice.cwd, { a: "edited by hand", "in/b": "new", "made/c": "new" });
  return { coppice, session, args: ["rewind", commit, "--files-only", "--yes"] };
}

test("restoring files is whole or absent", LONG, async ({ annotate }) => {
  const { coppice, session, args } = beforeRestore();
  const editIsKept = () => expect(git(session.path, "log", "--all", "-p")).toContain("edited by hand");
  await annotate(await tryEveryStep(coppice, args, editIsKept));
});

test.each([false, true])(
  "a killed restore is taken back unless its files were edited since (edited: %s)",
  async (edited) => {
    const { coppice, args } = beforeRestore();
    const before = tree(coppice.cwd);
    const FAULT = `kill:rename ${coppice.cwd}/in/`;
    await coppice.run(args, {
      env: { NODE_OPTIONS: `--require "${INJECT}"`, FAULT, FAULT_LOG: join(scratch(), "steps") },
    });
    expect(tree(coppice.cwd)).toMatchObject({ a: "old", "in/b": "new" });
    if (edited) writeFiles(coppice.cwd, { a: "edited again" });
    expect((await coppice.run(["show"])).stderr).toContain("was cut short");
    expect(tree(coppice.cwd)).toEqual(edited ? { a: "edited again", deleted: "old", "in/b": "new" } : before);
  },
);
