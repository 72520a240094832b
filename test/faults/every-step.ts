// Runs an operation with a power cut, a kill and a failure at each of its steps, and checks what the next run finds.
import { createHash } from "node:crypto";
import { expect } from "vitest";
import { findDamage } from "../../src/store/doctor/check.ts";
import { Store } from "../../src/store/index.ts";
import { listTrash } from "../../src/store/trash.ts";
import { user } from "../support/stores.ts";
import { FaultyFs, type Step, type Survivors, systemError } from "./faulty-fs.ts";
import { seeded, shareOf, WHOLE } from "./share.ts";

export interface Operation {
  prepare(store: Store): unknown;
  run(store: Store): unknown;
  /** It may remove messages that were acknowledged. */
  removes?: boolean;
  /** It changes several repositories in turn, so one that is cut short is finished by running it again. */
  repeat?: boolean;
  /** Once it has succeeded, this must hold too. */
  done?(store: Store, disk: FaultyFs): void;
}

const CODES = ["ENOSPC", "EIO", "EACCES"];
const NOTHING: Survivors = () => false;

export const storeOn = (disk: FaultyFs) => new Store({ fs: disk.fs, root: "/home", now: () => 1_700_000_000_000 });

/** What a user sees, apart from ids: each session's active conversation, and every message on any branch. */
function view(store: Store) {
  const active: string[] = [];
  const messages = new Set<string>();
  for (const { id, name, status, lineage } of store.list()) {
    expect(status).toBe("idle");
    const session = store.open(id);
    const describe = ({ message, tree }: any) =>
      `${message.kind} ${message.kind === "origin" ? "" : message.text} ${tree}`;
    active.push([name, ...session.history.conversation(session.head).map(describe)].join("\n"));
    for (const entry of session.history.graph(session.tips())) messages.add(`${lineage?.relation}: ${describe(entry)}`);
  }
  const trashed = listTrash(store).map(({ name, messages }) => `${name} ${messages}`);
  return { state: JSON.stringify([active.sort(), trashed.sort()], null, 1), messages };
}

function fingerprint(disk: FaultyFs) {
  const hash = createHash("sha1").update(String(disk.unsynced));
  for (const [path, data] of disk.files())
    hash.update(path.replace(/(tmp_coppice_\d+_)[a-z0-9]+/g, "$1")).update(data ?? "/");
  return hash.digest("hex");
}

async function expectSound(store: Store) {
  for (const { id } of store.catalogue.entries()) expect(await findDamage(store.repository(id))).toEqual([]);
}

/** An ordinary run: one turn in each session. What it acknowledges must outlive a power cut too. */
async function expectNextRunWorks(disk: FaultyFs) {
  const store = storeOn(disk);
  const sessions = store.list().map(({ id }) => store.open(id));
  if (sessions.length === 0) sessions.push(store.create({ name: "next", workspace: "/project" }));
  for (const session of sessions) {
    const { branch } = session;
    session.beginTurn();
    session.append(user("the next run"));
    session.endTurn();
    session.tidy();
    expect(session.branch).toBe(branch);
  }
  const paths = [...disk.files().keys()];
  const isHalfPack = (path: string) =>
    /\.(pack|idx)$/.test(path) && !["pack", "idx"].every((end) => paths.includes(path.replace(/\w+$/, end)));
  expect(paths.filter((path) => /tmp_|\.lock$|\/run\//.test(path) || isHalfPack(path))).toEqual([]);
  const later = storeOn(disk.after(NOTHING));
  expect(sessions.map(({ id }) => later.open(id).head)).toEqual(sessions.map(({ head }) => head));
  await expectSound(later);
}

/** Returns how much it tried. `skip` leaves steps out of the operation, to show that the checks then fail. */
export async function tryEveryStep(operation: Operation, skip: (step: Step) => boolean = () => false) {
  const random = seeded(1);
  const prepared = new FaultyFs();
  await operation.prepare(storeOn(prepared));
  const fresh = () => prepared.after(() => true);
  const before = view(storeOn(fresh()));

  const disk = fresh();
  const steps: Step[] = [];
  const crashes: { label: string; image: FaultyFs }[] = [];
  let seen = disk.version;
  const crash = (label: string) => {
    const some = Array.from({ length: disk.unsynced < 2 ? 0 : WHOLE ? 6 : 1 }, (): Survivors => () => random() < 0.5);
    const all: Survivors[] = ["all", NOTHING, () => true, ...some];
    return all.map((survivors, at) => ({
      label: `${at ? "power cut" : "kill"} ${label}`,
      image: disk.after(survivors),
    }));
  };
  disk.onStep = (step) => {
    if (disk.version !== seen) crashes.push(...crash(`before step ${steps.length}, ${step.call} ${step.path}`));
    seen = disk.version;
    steps.push(step);
    return skip(step) ? "skip" : undefined;
  };
  await operation.run(storeOn(disk));
  disk.onStep = () => {};
  const after = view(storeOn(disk.after("all")));

  const checked = new Set<string>();
  async function check(label: string, image: FaultyFs, acknowledged: boolean) {
    const key = `${acknowledged} ${fingerprint(image)}`;
    if (checked.has(key)) return;
    checked.add(key);
    try {
      if (operation.repeat && !acknowledged) {
        await expectSound(storeOn(image));
        await operation.run(storeOn(image));
        acknowledged = true;
      }
      const store = storeOn(image);
      const { state, messages } = view(store);
      if (acknowledged || state !== before.state) expect(state).toBe(after.state);
      const owed = [...before.messages].filter((text) => !operation.removes || after.messages.has(text));
      expect([...messages]).toEqual(expect.arrayContaining(acknowledged ? [...owed, ...after.messages] : owed));
      await expectSound(store);
      if (acknowledged) operation.done?.(store, image);
      await expectNextRunWorks(image);
    } catch (error) {
      (error as Error).message = `After ${label}: ${(error as Error).message}`;
      throw error;
    }
  }

  for (const { label, image } of crash("after it was acknowledged")) await check(label, image, true);
  for (const { label, image } of shareOf(crashes, 16, random)) await check(label, image, false);

  const failures = steps.flatMap((_, at) =>
    [false, true].flatMap((lasting) => CODES.map((code) => ({ at, lasting, code }))),
  );
  for (const { at, lasting, code } of shareOf(failures, 12, random)) {
    const disk = fresh();
    let count = 0;
    disk.onStep = (step) => {
      if (lasting ? count++ >= at : count++ === at) throw systemError(code, step);
    };
    const failure = await (async () => void (await operation.run(storeOn(disk))))().catch((error) => error);
    disk.onStep = () => {};
    const label = `${code} ${lasting ? "from" : "at"} step ${at}, ${steps[at]!.call} ${steps[at]!.path}`;
    // The user must hear the real cause, not that something is missing.
    if (failure) expect(failure.message, label).toContain(code);
    await check(label, disk.after("all"), !failure);
    await check(`${label} and a power cut`, disk.after(NOTHING), !failure);
  }
  return { steps, states: checked.size };
}
