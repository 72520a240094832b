import { expect, test } from "vitest";
import type { Session } from "../../src/store/index.ts";
import { fsck } from "../support/scratch.ts";
import { diskStore, memoryStore, user } from "../support/stores.ts";
import { importText, otherEnds, outline } from "./importing.ts";
import { exported, richSession } from "./rich-session.ts";

const shape = (session: Session) => [session.id, session.name(), session.branch, session.branches(), session.tags()];

test("an export comes back with the same commit ids", async () => {
  const source = memoryStore();
  const original = richSession(source);
  original.append(user("long ".repeat(20_000)));
  for (const each of [original, source.fork(original, original.resolve("HEAD~2"))]) {
    const { session, store, report } = await importText(exported(each), diskStore());
    expect(shape(session)).toEqual(shape(each));
    expect([fsck(session.path), report.skipped.damaged, session.workspace]).toEqual(["", 0, "/here"]);
    expect((await importText(exported(each), store)).report.sessions).toMatchObject([{ status: "unchanged" }]);
  }
});

test("a later export moves a branch on, or stands beside one that went on here", async () => {
  const original = richSession(memoryStore());
  const { store } = await importText(exported(original));
  original.append(user("Later"));
  const { session, report } = await importText(exported(original), store);
  expect([session.head, report.sessions[0]?.added]).toEqual([original.head, 1]);
  session.append(user("Here"));
  original.append(user("There"));
  const both = (await importText(exported(original), store)).session;
  expect([outline(both).at(-1), otherEnds(both).at(-1)]).toEqual(["user: Here", "user: There"]);
});

test("a field of the wrong type cannot forge a trailer, and costs only its message", async () => {
  const text = exported(richSession(memoryStore())).replace('"cost":0.1', '"cost":"1\\nKind: user"');
  const { session, report } = await importText(text);
  expect(report.skipped.damaged).toBe(1);
  expect(outline(session, session.resolve("main"))[1]).toBe("note: This message was damaged in the export.");
  expect(session.history.context(session.resolve("main"))[0]?.message.kind).toBe("user");
});

test.each([
  ['"version":1', '"version":2', "newer Coppice"],
  ['"main":', '"../../main":', "branches.../../main is missing or malformed"],
  ['"id":"0123456789ab"', '"id":"../x"', "id is missing or malformed"],
  ['"path":".git/x"', '"path":"../x"', "not a path inside"],
])("with %s changed to %s nothing is written", async (from, to, problem) => {
  const { store, report } = await importText(exported(richSession(memoryStore())).replace(from, to));
  expect([report.failures[0]?.problem, store.list()]).toEqual([expect.stringContaining(problem), []]);
});
