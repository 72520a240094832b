import { expect, test } from "vitest";
import type { Session } from "../../src/store/index.ts";
import { scratch } from "../support/scratch.ts";
import { assistant, memoryStore, user } from "../support/stores.ts";
import { importPaths, importText, messagesOf, otherEnds, outline, totals } from "./importing.ts";
import { claude, jsonl, lineSamples, pi, piUser, sampleFiles } from "./samples.ts";

const refs = (session: Session) => [session.branch, ...session.repository.refs.list()];

test("importing again changes nothing", async () => {
  const first = await importPaths(memoryStore(), [scratch(sampleFiles)]);
  const before = first.sessions.map(refs);
  const second = await importPaths(first.store, [scratch(sampleFiles)]);
  expect(second.sessions.map(refs)).toEqual(before);
  expect(new Set(second.report.sessions.map(({ status }) => status))).toEqual(new Set(["unchanged"]));
});

/** What a session holds, however its responses are divided among commits. */
function substance(session: Session) {
  const active = session.history.conversation(session.head).map(({ message }): any => message);
  const all = messagesOf(session);
  return {
    said: active.flatMap(({ kind, text }) => (text ? [`${kind} ${text}`] : [])),
    calls: all.flatMap(({ toolCalls = [] }) => toolCalls),
    reasoning: all.flatMap(({ reasoning }) => reasoning?.text ?? []),
    others: otherEnds(session),
    name: session.name(),
    totals: totals(session),
  };
}

test.each(Object.entries(lineSamples))("%s imported while it was being written ends up whole", async (_, records) => {
  const whole = (await importText(jsonl(records))).session;
  const steps = records.map((_, count) => jsonl(records.slice(0, count + 1)));
  for (const imports of [steps, ...steps.map((text) => [text.slice(0, -9), jsonl(records)])]) {
    const store = memoryStore();
    for (const text of imports) await importText(text, store);
    expect(substance(store.open(whole.id))).toEqual(substance(whole));
    expect((await importText(jsonl(records), store)).report.sessions[0]?.added).toBe(0);
  }
});

test("the rest of a half-written response follows the results of its first calls", async () => {
  const { store } = await importText(jsonl(claude.slice(0, 6)));
  const { session } = await importText(jsonl(claude.slice(0, 13)), store);
  expect(outline(session).slice(3)).toEqual([
    "assistant: Reading both. Read()",
    "Read result: 3 pears",
    "assistant: Task()",
    "Task result: 4 pears",
    "assistant: Seven.",
  ]);
});

test("what was done here stays active, and the source goes on on a branch", async () => {
  const { store, session } = await importText(jsonl(pi.slice(0, 5)));
  session.append(user("Mine"));
  session.append(assistant("Yours"));
  session.rename("My name");
  await importText(jsonl(pi.slice(0, 6)), store);
  const grown = await importText(
    jsonl([...pi.slice(0, 6), piUser(11, 5, "More"), { type: "session_info", name: "Theirs" }]),
    store,
  );
  expect(grown.report.sessions).toMatchObject([{ status: "updated", added: 1, name: "My name" }]);
  expect(grown.session.head).toBe(session.head);
  expect(otherEnds(grown.session)).toEqual(["user: More"]);
});

test("a rewind that was made here stays", async () => {
  const { store, session } = await importText(jsonl(pi.slice(0, 5)));
  session.switchTo(session.createBranch("rewind", session.resolve("HEAD~2")));
  const grown = (await importText(jsonl(pi.slice(0, 6)), store)).session;
  expect([grown.branch, grown.head, otherEnds(grown)]).toEqual(["rewind", session.head, ["user: And plums?"]]);
});

test("a session moves to another workspace only when asked", async () => {
  const folder = scratch({ "s.jsonl": jsonl(pi) });
  const { store } = await importPaths(memoryStore(), [folder]);
  const place = () => ({ workspace: "/elsewhere" });
  expect((await importPaths(store, [folder], { place })).session.workspace).toBe("/orchard");
  expect((await importPaths(store, [folder], { place, move: true })).session.workspace).toBe("/elsewhere");
});
