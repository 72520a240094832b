import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Recorder } from "../../src/app/chat/recorder.ts";
import { Store } from "../../src/store/index.ts";
import { installation } from "../support/cli.ts";
import { mockModel } from "../support/mock-model-fixture.ts";
import { cleanEnv, fsck, git } from "../support/scratch.ts";
import { assistant, diskStore, spoken, user } from "../support/stores.ts";
import { contents, cut, empty, loosePath, packsOf, zero } from "./damage.ts";

async function patient() {
  const mock = await mockModel(({ prompt }) => `re ${prompt}`);
  const coppice = installation({ env: mock.env });
  const session = coppice.store.create({ name: "patient", workspace: coppice.cwd });
  const commits = ["a", "b", "c", "d"].map((text, at) => session.append((at % 2 ? assistant : user)(text)).commit);
  const sent = () =>
    mock.requests
      .at(-1)!
      .body.messages.slice(1)
      .map(({ content }: any) => content);
  return { coppice, session, commits, sent, mock, at: (name: string) => join(session.path, name) };
}

type Case = [string, (on: Awaited<ReturnType<typeof patient>>) => void, string[], string, RegExp];

test.each<Case>([
  [
    "its last commit zeroed",
    ({ session }) => zero(loosePath(session.path, session.head)),
    ["a", "b", "c"],
    "recovered",
    /missing is anything/,
  ],
  [
    "a gap",
    ({ session, commits }) => zero(loosePath(session.path, commits[2]!)),
    ["a", "b"],
    "recovered",
    /1 later message/,
  ],
  ["an emptied ref", ({ at }) => empty(at("refs/heads/main")), ["a", "b", "c", "d"], "recovered", /with 4 messages/],
  ["an emptied HEAD", ({ at }) => empty(at("HEAD")), ["a", "b", "c", "d"], "main", /no message is missing/],
])("-c goes on in a session with %s", async (_, damage, intact, branch, warning) => {
  const on = await patient();
  const { coppice, session, sent } = on;
  damage(on);
  const { HEAD: _head, ...before } = contents(session.path);
  const [listed] = await coppice.json("sessions");
  expect(listed).toMatchObject({ id: session.id, name: "patient", status: "damaged" });
  expect(listed.messages).toBeGreaterThanOrEqual(intact.length);

  const { code, stderr } = await coppice.run(["-c", "next"]);
  expect([code, stderr]).toEqual([0, expect.stringMatching(warning)]);
  expect(sent()).toEqual([...intact, "next"]);
  expect(coppice.store.open(session.id).branch).toBe(branch);
  if (branch !== "main") expect(contents(session.path)).toMatchObject(before);
  expect(await coppice.run(["-s", "patient", "again"])).toMatchObject({
    code: 0,
    stderr: expect.not.stringMatching(/damaged/),
  });

  if (branch !== "main") expect((await coppice.run(["doctor"])).code).toBe(1);
  await coppice.ok("doctor", "--yes");
  fsck(session.path);
  const mended = coppice.store.open(session.id);
  expect(spoken(mended)).toEqual([...intact, "next", "re next", "again", "re again"]);
  expect(spoken(mended, mended.resolve("main")).slice(0, intact.length)).toEqual(intact);
});

test("with nothing intact, -c warns, starts fresh and leaves the session as it is", async () => {
  const { coppice, session, sent } = await patient();
  git(session.path, "gc", "-q");
  cut(packsOf(session.path)[0]!, 0.01);
  const before = contents(session.path);
  expect(await coppice.run(["show", "-s", session.id])).toMatchObject({ code: 1, stdout: "" });
  expect(await coppice.run(["-c", "next"])).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/No intact state/),
  });
  expect(sent()).toEqual(["next"]);
  expect(contents(session.path)).toEqual(before);
  expect((await coppice.json("sessions")).map(({ status }: any) => status)).toEqual(["idle", "damaged"]);
});

test.each(["config", "root"])("a newer format that the %s states is refused and never written to", async (where) => {
  const { coppice, session, mock } = await patient();
  if (where === "config") git(session.path, "config", "coppice.format", "2");
  else {
    const commit = (input: string, ...parent: string[]) =>
      execFileSync("git", ["commit-tree", "main^{tree}", ...parent], {
        cwd: session.path,
        env: cleanEnv,
        input,
        encoding: "utf8",
      }).trim();
    const root = commit("session: x\n\nKind: session\nFormat: 2\n");
    git(session.path, "update-ref", "refs/heads/main", commit("user: x\n\nx\n\nKind: user\n", "-p", root));
  }
  const before = contents(session.path);
  for (const args of [["-c", "next"], ["-s", session.id, "next"], ["show"], ["reset"]]) {
    expect(await coppice.run(args), args.join(" ")).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/upgrade/),
    });
  }
  expect(() => coppice.store.open(session.id).rename("other")).toThrow(/format 2/);
  expect(await coppice.json("sessions")).toMatchObject([{ status: "upgrade" }]);
  expect(await coppice.json("doctor", "--repair")).toMatchObject({ findings: [{ status: "upgrade" }] });
  expect(contents(session.path)).toEqual(before);
  expect(mock.requests).toEqual([]);
});

test("a healthy resume reads back only to the checkpoint", () => {
  const store = diskStore();
  const session = store.create({ name: "long", workspace: "/project" });
  const old = ["a", "b"].map((text) => loosePath(session.path, session.append(user(text)).commit));
  session.append({ kind: "checkpoint", reason: "compact", text: "summary" });
  const read: string[] = [];
  const readFileSync = (path: string) => read.push(path) && fs.readFileSync(path);
  const resumed = new Store({ fs: { ...fs, readFileSync } as any, root: store.root }).open(session.id);
  const recorder = new Recorder(resumed, { notice() {}, progress() {}, dialogs: {} }, () => {});
  expect(recorder.context()).toHaveLength(1);
  recorder.record(user("next"));
  expect(read).toContain(loosePath(session.path, session.head));
  expect(read.filter((path) => old.includes(path))).toEqual([]);
});

test.each([["-c"], ["-s", "patient"]])("%s starts fresh when the first message is lost", async (...args) => {
  const { coppice, session, commits, sent } = await patient();
  zero(loosePath(session.path, commits[0]!));
  const before = contents(session.path);
  const result = await coppice.run([...args, "next"]);
  expect(result).toMatchObject({ code: 0, stderr: expect.stringMatching(/No intact state.*starting a new one/s) });
  expect([sent(), contents(session.path)]).toEqual([["next"], before]);
});
