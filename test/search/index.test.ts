import fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { forgetIndex, Store, search, updateIndex } from "../../src/store/index.ts";
import { git } from "../support/scratch.ts";
import { assistant, diskStore, memoryStore, reopened, sessionWith, user } from "../support/stores.ts";

const snippets = async (store: Store, text: string) =>
  (await search(reopened(store), { text, limit: Infinity })).hits.map((hit) => hit.snippet).sort();
const indexFiles = ({ disk, cacheFolder }: Store) =>
  disk.list(`${cacheFolder}/search`).map((name) => `${cacheFolder}/search/${name}`);

/** The same files, through a file system with some calls replaced. */
const through = (store: Store, calls: object) => new Store({ fs: { ...fs, ...calls }, root: store.root });

test("follows what stock git does", async () => {
  const store = diskStore();
  const { path, head } = sessionWith(store, "word one", "word two");
  expect(await snippets(store, "word")).toEqual(["word one", "word two"]);
  const added = git(path, "commit-tree", `${head}^{tree}`, "-p", `${head}~1`, "-m", "word by git");
  git(path, "branch", "deep/er", added);
  expect(await snippets(store, "word")).toEqual(["word by git", "word one", "word two"]);
  git(path, "update-ref", "refs/heads/main", `${head}~1`);
  expect(await snippets(store, "word")).toEqual(["word by git", "word one"]);
  git(path, "gc", "-q", "--aggressive", "--prune=now");
  expect(await snippets(store, "word")).toEqual(["word by git", "word one"]);
  git(store.root, "clone", "-q", "--bare", path, "sessions/copy.git");
  git(path, "branch", "-D", "deep/er");
  expect((await search(store, { text: "by git" })).hits).toMatchObject([{ session: "copy" }]);
  fs.rmSync(join(store.root, "sessions/copy.git"), { recursive: true });
  expect(await snippets(store, "word")).toEqual(["word one"]);
});

test("agrees with reading everything, whatever happens between searches", async () => {
  const step = fc.tuple(
    fc.constantFrom("say", "say", "rewind", "reset", "fork", "merge", "drop", "search"),
    fc.nat(),
    fc.nat(),
  );
  const property = fc.asyncProperty(fc.array(step, { minLength: 20, maxLength: 40 }), async (steps) => {
    const store = memoryStore();
    const sessions = [sessionWith(store, "word")];
    for (const [at, [action, which, where]] of [...steps, ["search", 0, 0] as const].entries()) {
      const session = sessions[which % sessions.length]!;
      const all = session.history.graph(session.tips());
      const { commit } = all[where % all.length]!;
      const other = [...session.branches()].find(([name]) => name !== session.branch);
      if (action === "say") session.append(user(`word ${at}`));
      if (action === "rewind") session.switchTo(session.createBranch("again", commit));
      if (action === "reset" && session.moveBranch(session.branch, session.head, commit)) session.reload();
      if (action === "fork") sessions.push(store.fork(session, commit));
      if (action === "merge" && other) session.append({ kind: "merge", text: `word ${at}` }, { merged: other[1] });
      if (action === "drop" && other) session.moveBranch(other[0], other[1], undefined);
      if (action !== "search") continue;
      const entries = sessions.flatMap((each) => each.history.graph(each.tips()));
      const texts = new Set(entries.map(({ message }) => message.text).filter((text) => text.startsWith("word")));
      expect(await snippets(store, "word")).toEqual([...texts].sort());
    }
  });
  await fc.assert(property, { seed: 6, numRuns: 25 });
});

test("opens only the sessions that can match, holds none of the text, and readies the listing", async () => {
  const store = diskStore();
  const texts = ["a rest at resting stations", "the token expired", "we are restating it", "an expired token"];
  const sessions = texts.map((text) => sessionWith(store, "hello", text));
  // The catalogue trusts only folders that have been still for a moment.
  for (const { path } of sessions) {
    for (const folder of ["", "refs", "refs/heads"]) fs.utimesSync(join(path, folder), 1000, 1000);
  }
  await updateIndex(store);
  let opened = new Set<string>();
  const readFileSync = (path: string) => {
    for (const { id } of sessions) if (path.includes(id)) opened.add(id);
    return fs.readFileSync(path);
  };
  expect(
    through(store, { readFileSync })
      .list()
      .map(({ messages }) => messages),
  ).toEqual([2, 2, 2, 2]);
  expect(opened.size).toBe(0);
  for (const [text, at] of [
    ["restating", 2],
    ["expired token", 3],
  ] as const) {
    opened = new Set();
    await search(through(store, { readFileSync }), { text });
    expect([...opened]).toEqual([sessions[at]?.id]);
  }
  expect(indexFiles(store)).toHaveLength(1);
  expect(fs.readFileSync(indexFiles(store)[0]!, "latin1")).not.toMatch(/restating|token/);
  forgetIndex(store);
  expect(indexFiles(store)).toEqual([]);
});

test("stays a few files over many turns, and lets go of deleted sessions", async () => {
  const store = memoryStore();
  const [kept, deleted] = [sessionWith(store, "kept"), sessionWith(store, "deleted")];
  for (let turn = 1; turn <= 40; turn++) {
    (turn % 4 ? deleted : kept).append(assistant(`turn ${turn}`));
    expect(await snippets(store, "turn")).toHaveLength(turn);
    expect(indexFiles(store).length).toBeLessThan(10);
  }
  store.disk.removeTree(deleted.path);
  expect(await snippets(store, "turn")).toHaveLength(10);
  expect(indexFiles(store).filter((file) => store.disk.read(file)?.includes(deleted.id))).toEqual([]);
});

test.each<[string, (data: Buffer) => Buffer]>([
  ["emptied", () => Buffer.alloc(0)],
  ["cut short", (data) => data.subarray(0, -9)],
  ["overwritten", (data) => data.fill(0xff)],
  ["zeroed after its start", (data) => data.fill(0, 400)],
  [
    "changed in a commit id",
    (data) => Buffer.from(data.toString("latin1").replace(/[0-9a-f]{40}/, "0".repeat(40)), "latin1"),
  ],
])("a cache that is %s changes no result", async (_, damage) => {
  const store = diskStore();
  const { path } = sessionWith(store, "a needle", "hay");
  for (const folder of ["", "refs", "refs/heads"]) fs.utimesSync(join(path, folder), 1000, 1000);
  sessionWith(store, "more hay");
  await updateIndex(store);
  for (const file of [...indexFiles(store), `${store.cacheFolder}/catalogue.json`]) {
    fs.writeFileSync(file, damage(fs.readFileSync(file)));
  }
  for (const _ of ["finding the damage", "mending it", "after that"]) {
    expect(await search(reopened(store), { text: "needle" })).toMatchObject({
      hits: [{ snippet: "a needle" }],
      problems: [],
    });
  }
  expect(indexFiles(store)).toHaveLength(1);
});

test("works where nothing can be written", async () => {
  const store = diskStore();
  const session = sessionWith(store, "needle one");
  await updateIndex(store);
  session.append(user("needle two"));
  sessionWith(store, "needle three");
  const refuse = () => {
    throw Object.assign(new Error("read-only file system"), { code: "EROFS" });
  };
  const openSync = (path: string, flags: string) => (flags === "r" ? fs.openSync(path, flags) : refuse());
  const readOnly = through(store, {
    openSync,
    mkdirSync: refuse,
    renameSync: refuse,
    unlinkSync: refuse,
    rmSync: refuse,
  });
  expect(await snippets(readOnly, "needle")).toEqual(["needle one", "needle three", "needle two"]);
});

test("a damaged message costs only itself, and is reported until it is mended", async () => {
  const store = diskStore();
  const session = sessionWith(store, "needle one");
  const { commit } = session.append(user(`${"filler ".repeat(10_000)}needle two`));
  session.append(user("needle three"));
  const blob = git(session.path, "ls-tree", "-r", "--object-only", commit);
  const file = session.repository.objects.loose.path(blob);
  fs.renameSync(file, `${file}.away`);
  for (const _ of ["first", "again"]) {
    expect(await search(reopened(store), { text: "needle" })).toMatchObject({
      hits: [{ snippet: "needle three" }, { snippet: "needle one" }],
      problems: [{ session: session.id, message: expect.stringContaining(blob) }],
    });
  }
  fs.renameSync(`${file}.away`, file);
  expect(await snippets(store, "needle")).toHaveLength(3);
});
