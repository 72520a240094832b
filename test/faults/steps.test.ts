import { readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { App } from "../../src/app/app.ts";
import { Chat } from "../../src/app/chat/chat.ts";
import { Recorder } from "../../src/app/chat/recorder.ts";
import { runSlashLine, splitSlashLine } from "../../src/commands/run.ts";
import { importSources } from "../../src/import/importer.ts";
import { packLoose } from "../../src/store/git/packing.ts";
import type { Store } from "../../src/store/index.ts";
import { moveToTrash } from "../../src/store/trash.ts";
import { mockModel } from "../support/mock-model-fixture.ts";
import { cleanEnv, scratch } from "../support/scratch.ts";
import { assistant, spoken, user } from "../support/stores.ts";
import { type Operation, storeOn, tryEveryStep } from "./every-step.ts";
import { FaultyFs, systemError } from "./faulty-fs.ts";
import { WHOLE } from "./share.ts";

const file = (path: string) => ({ path, content: { mode: "file" as const, data: Buffer.from(path) } });
const open = (store: Store) => store.open("one");

function prepare(store: Store) {
  const session = store.create({ id: "one", name: "one", workspace: "/project" });
  for (const turn of ["first", "second"]) {
    session.append(user(turn));
    session.append(assistant(`${turn} reply`));
  }
  return session;
}

/** A command, as the chat runs it. */
const command =
  (line: string, env = {}) =>
  async (store: Store) => {
    const app = new App({ ...cleanEnv, COPPICE_HOME: join(tmpdir(), "coppice-test-no-home"), ...env }, tmpdir(), store);
    const chat = new Chat(app, { notice() {}, progress() {}, dialogs: {} });
    if (store.has("one")) await chat.open(open(store));
    const caller = { chat, surface: "chat" as const, frontEnds: {} as any, signal: new AbortController().signal };
    if ((await runSlashLine(caller, splitSlashLine(line)!)).failed) throw new Error("The command failed");
  };

function importing(...texts: string[]) {
  const messages = texts.map((content, at) => ({ role: at % 2 ? "assistant" : "user", content }));
  const path = join(scratch({ "chat.json": JSON.stringify(messages) }), "chat.json");
  return async (store: Store) => {
    const { failures } = await importSources(store, [{ path }], { place: () => ({ workspace: "/project" }) });
    if (failures[0]) throw new Error(failures[0].problem);
  };
}

function expectSecondGone(store: Store, disk: FaultyFs) {
  for (const { id } of store.list()) {
    const { objects } = store.repository(id);
    expect(objects.list().filter((oid) => objects.read(oid).body.includes("second"))).toEqual([]);
  }
  expect([...disk.files()].filter(([, data]) => data?.includes("second")).map(([path]) => path)).toEqual([]);
}

const append: Operation = { prepare, run: (store) => open(store).append(user("third")) };

const OPERATIONS: Record<string, () => Operation | Promise<Operation>> = {
  create: () => ({ prepare() {}, run: (store) => store.create({ id: "one", name: "one", workspace: "/project" }) }),
  append: () => append,
  "append with files": () => ({
    prepare,
    run: (store) => open(store).append(user("third"), { files: ["a/b/c", "a/d", "e"].map(file) }),
  }),
  rewind: () => ({ prepare, run: command("/rewind HEAD~1") }),
  fork: () => ({ prepare, run: command("/fork --at HEAD~2") }),
  clone: () => ({
    prepare: (store) => prepare(store).createBranch("side", open(store).resolve("HEAD~2")),
    run: command("/clone"),
  }),
  rename: () => ({ prepare, run: command("/rename other") }),
  compact: async () => ({ prepare, run: command("/compact", (await mockModel(() => "the summary")).env) }),
  pack: () => ({ prepare, run: (store) => packLoose(open(store).repository.objects) }),
  import: () => ({ prepare() {}, run: importing("a", "b") }),
  "import again": () => ({ prepare: importing("a", "b"), run: importing("a", "b", "c", "d") }),
  redact: () => ({
    prepare(store) {
      const session = prepare(store);
      session.createBranch("side", session.head);
      store.fork(session, session.head);
      session.append(user("third"));
    },
    run: command("/redact --yes second"),
    removes: true,
    repeat: true,
    done: expectSecondGone,
  }),
  delete: () => ({ prepare, run: command("/delete one --yes"), removes: true }),
  "restore from the trash": () => ({
    prepare: (store) => moveToTrash(store, [prepare(store).id]),
    run: command("/trash restore one"),
  }),
  "emptying the trash": () => ({
    prepare(store) {
      const session = prepare(store);
      store.fork(session, session.resolve("HEAD~2"));
      moveToTrash(store, [session.id]);
    },
    run: command("/trash empty --yes"),
    done: expectSecondGone,
  }),
};

test.for(Object.keys(OPERATIONS))(
  "%s is whole or absent, whatever happens at any step",
  { timeout: 3_600_000 },
  async (name, { annotate }) => {
    const { steps, states } = await tryEveryStep(await OPERATIONS[name]!());
    if (WHOLE) await annotate(`${steps.length} steps, ${states} states`);
  },
);

test("an append makes five syncs, and needs each", async () => {
  const disk = new FaultyFs();
  const session = prepare(storeOn(disk));
  let syncs = 0;
  disk.onStep = ({ call }) => call === "fsyncSync" && syncs++;
  session.append(user("third"));
  expect(syncs).toBe(5);
  for (let skipped = 0; skipped < syncs; skipped++) {
    let count = 0;
    const without = tryEveryStep(append, ({ call }) => call === "fsyncSync" && count++ === skipped);
    await expect(without).rejects.toThrow(/^After /);
  }
});

test("a message that is tried again after a failure at any step is saved once, on its branch", () => {
  const prepared = new FaultyFs();
  prepare(storeOn(prepared));
  for (let at = 0, failed = true; failed; at++) {
    const disk = prepared.after("all");
    const session = open(storeOn(disk));
    let count = 0;
    disk.onStep = (step) => {
      if (count++ === at) throw systemError("ENOSPC", step);
    };
    try {
      session.append(user("third"));
    } catch {
      disk.age();
      session.append(user("third"));
    }
    failed = count > at;
    const later = open(storeOn(disk.after(() => false)));
    expect([[...later.branches().keys()], spoken(later).slice(4)], `step ${at}`).toEqual([["main"], ["third"]]);
  }
});

test("replies that a full disk refused are saved in order once there is room", () => {
  const disk = new FaultyFs();
  const session = prepare(storeOn(disk));
  const recorder = new Recorder(session, { notice() {}, progress() {}, dialogs: {} }, () => {});
  vi.stubEnv("TMPDIR", scratch());
  onTestFinished(() => void vi.unstubAllEnvs());
  disk.onStep = (step) => {
    if (step.call === "writeFileSync") throw systemError("ENOSPC", step);
  };
  for (const text of ["x", "y"]) expect(() => recorder.record(assistant(text))).toThrow(/could not be saved/);
  expect(readdirSync(tmpdir())).toHaveLength(1);
  disk.onStep = () => {};
  recorder.record(user("z"));
  expect(spoken(open(storeOn(disk))).slice(4)).toEqual(["x", "y", "z"]);
  expect(readdirSync(tmpdir())).toEqual([]);
});
