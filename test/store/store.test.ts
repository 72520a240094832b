import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { removeObjects } from "../../src/store/git/packing.ts";
import * as library from "../../src/store/index.ts";
import { awkwardText } from "../support/awkward-text.ts";
import { assistant, bothStores, memoryStore, reopened, sessionWith, spoken, user } from "../support/stores.ts";

test("the library's exports are pinned", () => {
  expect(Object.keys(library).sort()).toEqual([
    "CoppiceError",
    "FORMAT",
    "Store",
    "forgetIndex",
    "search",
    "updateIndex",
  ]);
});

describe.each(bothStores)("on $on", ({ makeStore }) => {
  test("any string comes back exactly, from every field", () => {
    const store = makeStore();
    const session = sessionWith(store);
    fc.assert(
      fc.property(awkwardText, awkwardText, (text, other) => {
        const message = {
          kind: "assistant" as const,
          text,
          model: other,
          error: text,
          toolCalls: [{ id: other, name: text, arguments: other }],
          reasoning: { text: other, replay: { text } },
          usage: { input: 3, cached: 0 },
          time: 1_700_000_000_123,
        };
        const { commit } = session.append(message);
        expect(reopened(store).open(session.id).history.entry(commit).message).toEqual(message);
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  test("long text and attachments come back, and a prompt over 32 MiB is refused", () => {
    const session = sessionWith(makeStore());
    const text = `${"line\r\n".repeat(50_000)}\ud800`;
    const attachments = [{ name: "a.png", mime: "image/png", data: Buffer.from([0, 255, 1]) }];
    const { commit } = session.append({ kind: "user", text, attachments });
    expect(session.history.entry(commit).message).toMatchObject({ text, attachments });
    expect(() => session.append(user("x".repeat(2 ** 25 + 1)))).toThrow(/32 MiB/);
    expect(session.head).toBe(commit);
  });

  test("a writer that loses the race goes on on a new branch", () => {
    const store = makeStore();
    const first = sessionWith(store, "a", "b");
    const second = reopened(store).open(first.id);
    first.append(user("first"));
    second.append(user("second"));
    expect([first.branch, second.branch]).toEqual(["main", "main-2"]);
    expect([...first.branches().values()].map((tip) => spoken(first, tip).at(-1))).toEqual(["first", "second"]);
  });

  test("a turn that is under way is not written into", () => {
    const store = makeStore();
    const first = sessionWith(store, "a", "b");
    first.beginTurn();
    first.append(user("slow"));
    expect(store.list()[0]?.status).toBe("busy");
    const second = reopened(store).open(first.id);
    second.settle();
    second.beginTurn();
    second.append(user("quick"));
    second.endTurn();
    first.append(assistant("done"));
    first.endTurn();
    expect([first.branch, spoken(first)]).toEqual(["main", ["a", "b", "slow", "done"]]);
    expect([second.branch, spoken(second)]).toEqual(["main-2", ["a", "b", "quick"]]);
    expect(store.list()[0]?.status).toBe("idle");
  });

  test("the context reaches back only as far as the newest checkpoint keeps", () => {
    const session = sessionWith(makeStore(), "1", "2", "3", "4");
    const keep = session.resolve("HEAD~1");
    const context = () => session.history.context(session.head).map((entry) => entry.message.text);
    session.append({ kind: "checkpoint", reason: "compact", text: "old summary", keep });
    session.append({ kind: "checkpoint", reason: "compact", text: "summary", keep });
    session.append(user("5"));
    expect(context()).toEqual(["3", "4", "summary", "5"]);
    session.append({ kind: "checkpoint", reason: "reset", text: "reset" });
    expect(context()).toEqual(["reset"]);
  });

  test("packing happens unasked, keeps few packs, and does not disturb a reader", () => {
    const store = makeStore();
    const session = sessionWith(store, "start");
    const reader = reopened(store).open(session.id);
    const texts = Array.from({ length: 400 }, (_, n) => `message ${n}`);
    for (const text of texts) session.append(user(text));
    session.tidy();
    expect(session.repository.objects.loose.list().length).toBeLessThan(20);
    expect(session.repository.objects.packs().length).toBeLessThan(4);
    expect(spoken(reader, session.head)).toEqual(["start", ...texts]);
  });

  test("files are kept by path, also those that git treats specially", () => {
    const session = sessionWith(makeStore());
    const file = (text: string) => ({ mode: "file" as const, data: Buffer.from(text) });
    const paths = ["a/b.txt", ".gitmodules", "%odd\\name", "swap"];
    const one = session.append(
      { kind: "files", text: "" },
      { files: paths.map((path) => ({ path, content: file(path) })) },
    );
    const files = [
      { path: "swap", content: null },
      { path: "swap/inner", content: file("inner") },
    ];
    const two = session.append({ kind: "files", text: "" }, { files });
    const changed = (from: string | undefined, to: string) => session.history.changes(from, to).map(({ path }) => path);
    expect(changed(undefined, one.commit).sort()).toEqual(paths.toSorted());
    expect(changed(one.commit, two.commit)).toEqual(["swap", "swap/inner"]);
    expect(String(session.history.file(two.commit, ".gitmodules")?.data)).toBe(".gitmodules");
    expect(() => session.append(user(""), { files: [{ path: "../x", content: null }] })).toThrow(/not a path/);
  });

  test("a fork shares commit ids, and cannot name what came later in its parent", () => {
    const store = makeStore();
    const parent = sessionWith(store, "1", "2", "3", "4");
    const at = parent.resolve("HEAD~2");
    const fork = store.fork(parent, at);
    expect(spoken(fork)).toEqual(["1", "2"]);
    expect(fork.resolve("HEAD^")).toBe(at);
    expect(() => fork.resolve(parent.head)).toThrow(/There is no/);
    expect(parent.branches().get(`fork/${fork.id}`)).toBe(at);
    const listed = store.list().find(({ id }) => id === fork.id);
    expect(listed?.lineage).toEqual({ relation: "fork", session: parent.id, commit: at });
  });

  test("sessions are listed by workspace, newest first, and found by id, prefix or name", () => {
    const store = makeStore();
    const make = (id: string, workspace: string, time: number) =>
      store.create({ id, name: `Name ${id}`, workspace, time });
    const old = make("aa11", "/a", 1000);
    make("aa22", "/a", 1001);
    make("bb33", "/b", 3000);
    expect(store.list("/a").map(({ id }) => id)).toEqual(["aa22", "aa11"]);
    old.append(user("back again"));
    old.rename("Renamed");
    expect(store.list("/a")[0]).toMatchObject({ id: "aa11", name: "Renamed", messages: 1, preview: "back again" });
    expect([store.find("bb"), store.find("renamed")]).toEqual(["bb33", "aa11"]);
    expect(() => store.find("aa")).toThrow(/aa11.*aa22/s);
    expect(() => store.find("../x")).toThrow(/no session/);
  });
});

test("a writer whose session was deleted, or whose history was rewritten, is refused and damages nothing", () => {
  const store = memoryStore();
  const idle = sessionWith(store, "1", "2");
  const other = reopened(store).open(idle.id);
  other.moveBranch("main", other.head, other.resolve("HEAD~1"));
  removeObjects(other.repository.objects, new Set([idle.head]));
  expect(() => idle.beginTurn()).toThrow(/rewritten/);
  expect([...other.branches().keys()]).toEqual(["main"]);

  other.reload();
  store.disk.removeTree(other.path);
  expect(() => other.beginTurn()).toThrow(/deleted/);
  expect(() => other.append(user("3"))).toThrow();
  expect(store.has(other.id)).toBe(false);
});
