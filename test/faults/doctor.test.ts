import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packLoose } from "../../src/store/git/packing.ts";
import type { Session } from "../../src/store/index.ts";
import { saveSnapshot } from "../../src/store/snapshots.ts";
import { openChat } from "../support/chat.ts";
import { fsck, git } from "../support/scratch.ts";
import { assistant, reopened, spoken, user } from "../support/stores.ts";
import { contents, cut, empty, loosePath, packsOf, rewrite, zero } from "./damage.ts";

const ALL = ["one", "two", "three", "four", "five", "six"];
const file = (text: string) => [{ path: "src/a.txt", content: { mode: "file" as const, data: Buffer.from(text) } }];

function patient() {
  const { app, command, home } = openChat();
  const session = app.store.create({ name: "patient", workspace: app.workspace, time: 1000 });
  const picture = [{ name: "a.png", mime: "image/png", data: Buffer.from("picture") }];
  const entries = ALL.map((text, at) => {
    const message = { ...(at % 2 ? assistant(text) : user(text)), time: 2000 + at };
    return session.append(at === 2 ? { ...message, attachments: picture } : message, {
      files: at % 2 ? file(text) : [],
    });
  });
  const at = (name: string) => join(session.path, name);
  const loose = (oid: string) => loosePath(session.path, oid);
  const commit = (index: number) => loose(entries[index]!.commit);
  const packed = () => {
    packLoose(session.repository.objects);
    return packsOf(session.path)[0]!;
  };
  const object = (revision: string) => loose(git(session.path, "rev-parse", revision));
  return { store: app.store, home, session, entries, command, at, commit, packed, object };
}

const without = (...texts: string[]) => ALL.filter((text) => !texts.includes(text));
type Case = [string, (on: ReturnType<typeof patient>) => unknown, string[]];

test.each<Case>([
  ["a zeroed last commit", ({ commit }) => zero(commit(5)), without("six")],
  ["a zeroed commit in the middle", ({ commit }) => zero(commit(2)), without("three")],
  ["a missing commit", ({ commit }) => fs.rmSync(commit(3)), without("four")],
  ["two gaps", ({ commit }) => [1, 4].map((at) => empty(commit(at))), without("two", "five")],
  ["an object under another's name", ({ commit }) => fs.copyFileSync(commit(0), commit(4)), without("five")],
  ["a zeroed tree", ({ object }) => zero(object("main~2:files/src")), ALL],
  ["a zeroed file", ({ object }) => zero(object("main~2:files/src/a.txt")), ALL],
  [
    "a missing attachment",
    ({ session, object }) =>
      fs.rmSync(object(git(session.path, "ls-tree", "-r", "--object-only", "main", "attachments"))),
    ALL.with(2, "three\n[a.png was lost to damage]"),
  ],
  ["an emptied ref", ({ at }) => empty(at("refs/heads/main")), ALL],
  ["a zeroed ref", ({ at }) => zero(at("refs/heads/main")), ALL],
  ["an emptied HEAD", ({ at }) => empty(at("HEAD")), ALL],
  ["a missing HEAD", ({ at }) => fs.rmSync(at("HEAD")), ALL],
  ["an emptied config", ({ at }) => empty(at("config")), ALL],
  ["a zeroed config", ({ at }) => zero(at("config")), ALL],
  ["zeroed packed refs", ({ session, at }) => [git(session.path, "gc", "-q"), zero(at("packed-refs"))], ALL],
  ["emptied packed refs", ({ session, at }) => [git(session.path, "gc", "-q"), empty(at("packed-refs"))], ALL],
  ["a lost index", ({ packed }) => fs.rmSync(packed().replace(/pack$/, "idx")), ALL],
  ["a zeroed index", ({ packed }) => zero(packed().replace(/pack$/, "idx")), ALL],
  [
    "a lost index of git's own pack",
    ({ session }) => [
      git(session.path, "gc", "-q", "--aggressive"),
      fs.rmSync(packsOf(session.path)[0]!.replace(/pack$/, "idx")),
    ],
    ALL,
  ],
  ["a pack without its checksum", ({ packed }) => rewrite(packed(), (data) => data.subarray(0, -20)), ALL],
  ["a lost root", ({ session }) => zero(packsOf(session.path)[0]!), ALL],
  ["nothing left", ({ at }) => fs.rmSync(at("objects"), { recursive: true }), []],
])("doctor reports and repairs %s", async (_, damage, left) => {
  const on = patient();
  const { store, session, command } = on;
  expect(await command("/doctor")).toMatchObject({ ok: true, sessions: 1, findings: [] });
  damage(on);
  const before = contents(session.path);
  expect(await command("/doctor")).toMatchObject({ ok: false, findings: [{ subject: session.id, status: "damaged" }] });
  expect(contents(session.path)).toEqual(before);

  expect(await command("/doctor --repair")).toMatchObject({ ok: true, findings: [{ status: "repaired" }] });
  fsck(session.path);
  expect(spoken(reopened(store).open(session.id))).toEqual(left);
  expect(Object.values(contents(session.path))).toEqual(expect.arrayContaining(Object.values(before)));
  expect(await command("/doctor")).toMatchObject({ ok: true, findings: [] });
  git(session.path, "gc", "-q");
});

test.each([true, false])("a cut pack gives up every message before the cut (with its index: %s)", async (indexed) => {
  const { store, session, command } = patient();
  const batch = session.batch();
  const texts = Array.from({ length: 100 }, (_, at) => `late ${at}`);
  const tip = texts.reduce((parent, text, at) => batch.add([parent], { ...user(text), time: 3000 + at }), session.head);
  session.save(batch);
  session.advance(tip);
  const pack = packsOf(session.path)[0]!;
  cut(pack);
  if (!indexed) fs.rmSync(pack.replace(/pack$/, "idx"));
  expect(await command("/doctor --yes")).toMatchObject({ ok: true });
  fsck(session.path);
  const left = spoken(reopened(store).open(session.id));
  expect(left.length).toBeGreaterThan(60);
  expect(left).toEqual([...ALL, ...texts].slice(0, left.length));
});

test("what a relative has is restored under its own ids", async () => {
  const { store, session, command } = patient();
  store.clone(session);
  cut(packsOf(session.path)[0]!, 0.3);
  expect(await command(`/doctor -s ${session.id} --repair`)).toMatchObject({ ok: true, sessions: 1 });
  fsck(session.path);
  expect(reopened(store).open(session.id).head).toBe(session.head);
});

test("carried messages keep their files, attachments, checkpoints and branches", async () => {
  const { store, session, entries, commit, command } = patient();
  session.createBranch("side", entries[4]!.commit);
  git(session.path, "tag", "-a", "-m", "mark", "mark", entries[3]!.commit);
  session.append({ kind: "checkpoint", reason: "compact", text: "summary", keep: entries[4]!.commit });
  zero(commit(0));
  await command("/doctor --repair");
  fsck(session.path);
  const mended: Session = reopened(store).open(session.id);
  expect(mended.history.context(mended.head).map(({ message }) => message.text)).toEqual(["five", "six", "summary"]);
  expect(git(session.path, "rev-parse", "main^{tree}")).toBe(entries[5]!.tree);
  expect(git(session.path, "rev-parse", "side", "mark")).toBe(git(session.path, "rev-parse", "main~2", "main~3"));
  expect(git(session.path, "log", "--format=%s")).toMatch(/lost to damage/);
});

test("a fork's emptied ref is not mended with what its parent said later", async () => {
  const { store, session, entries, command } = patient();
  session.append({ ...user("the parent goes on"), time: Date.now() + 5 });
  saveSnapshot(session, session.head, { files: new Map(), omitted: [], complete: true });
  const fork = store.fork(session, entries[1]!.commit);
  fork.append({ ...user("the fork goes on"), time: 5000 });
  empty(join(fork.path, "refs/heads/main"));
  await command("/doctor --repair");
  expect(spoken(reopened(store).open(fork.id))).toEqual(["one", "two", "the fork goes on"]);
});

test("leftovers and an open home are warnings, and a broken config.json fails", async () => {
  const { home, at, command } = patient();
  const leftovers = [at("refs/heads/main.lock"), at(`objects/tmp_coppice_${process.pid}_x`)];
  for (const path of leftovers) fs.writeFileSync(path, "");
  fs.utimesSync(leftovers[0]!, 1, 1);
  fs.chmodSync(home, 0o755);
  expect(await command("/doctor")).toMatchObject({
    ok: true,
    findings: [{ status: "warning" }, { status: "warning" }],
  });
  await command("/doctor --repair");
  expect(leftovers.filter(fs.existsSync)).toEqual([]);
  expect(fs.statSync(home).mode & 0o777).toBe(0o700);

  fs.writeFileSync(join(home, "config.json"), "{");
  const report = await openChat({ env: { COPPICE_HOME: home } }).command("/doctor");
  expect(report).toMatchObject({ ok: false, findings: [{ subject: "config" }] });
});
