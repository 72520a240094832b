import { expect, test } from "vitest";
import { sharedCommits } from "../../src/store/copy-history.ts";
import { addMessage, type Figures } from "../../src/store/figures.ts";
import { type Entry, type Message, Store } from "../../src/store/index.ts";
import { listTrash, moveToTrash } from "../../src/store/trash.ts";
import { memoryStore, reopened, user } from "../support/stores.ts";

/** A long conversation with branches off it, some merged back. Its commit ids are the same on every run. */
function grown(length: number, branchEvery: number) {
  const { disk, root } = memoryStore();
  const store = new Store({ fs: disk.fs, root, now: () => 1e12 });
  const commits: string[] = [];
  const messageAt = (at: number): Message => {
    if (at % 7 === 0) return user(`prompt ${at}`);
    const usage = at % 5 ? { input: at, output: 3 } : undefined;
    return {
      kind: "assistant",
      text: `reply ${at}`,
      model: `mock/${at >> 9}`,
      stop: "done",
      usage,
      cost: (at % 4) / 4,
    };
  };
  const session = store.create({ id: "long", name: "long", workspace: "/project" }, (batch, first) => {
    const sides = new Map<string, string>();
    let [head, side] = [first, first];
    for (let at = 1; at <= length; at++) {
      const files = at % 97 ? [] : [{ path: "a.txt", content: { data: Buffer.from(`${at}`), mode: "file" as const } }];
      const merges = at % (branchEvery * 2) === 3;
      head = merges
        ? batch.add([head, side], { kind: "merge", text: "merged" })
        : batch.add([head], messageAt(at), files);
      commits.push(head);
      if (at % branchEvery) continue;
      side = at % 3 ? head : batch.add([side, head], { kind: "merge", text: "caught up" });
      for (let step = 0; step < (at * 31) % (branchEvery + 1); step++) side = batch.add([side], messageAt(step + 1));
      commits.push(side);
      sides.set(`side-${at}`, side);
    }
    return new Map([["main", head], ...sides]);
  });
  return { store, session, commits };
}

function counted(entries: Entry[]) {
  const figures: Figures = {};
  for (const { message } of entries) addMessage(figures, message);
  return figures;
}

const promptsIn = (entries: Entry[]) => entries.filter(({ message }) => message.kind === "user").map((e) => e.commit);

test("a digest equals the plain count, whether it is read, cached, or cached and torn", () => {
  const { store, session, commits } = grown(2500, 450);
  const { history } = session;
  const { stretches } = store.catalogue;
  const folder = `${store.cacheFolder}/stretches-1`;
  const tips = [...session.tips(), commits[1300] as string];
  const cases = [
    { entries: history.graph(tips), digest: () => stretches.graph(history, tips) },
    ...tips.map((tip) => ({ entries: history.conversation(tip), digest: () => stretches.line(history, tip) })),
  ];
  for (const round of ["read", "cached", "torn"]) {
    if (round === "torn")
      for (const name of store.disk.list(folder)) store.disk.replaceCache(`${folder}/${name}`, '{"ne');
    for (const { entries, digest } of cases) {
      const { figures, landmarks } = digest();
      const trees = new Map(entries.map(({ commit, tree }) => [commit, tree]));
      const changing = entries.filter(({ tree, parents }) => tree !== trees.get(parents[0] ?? ""));
      expect(figures).toEqual(counted(entries));
      expect(landmarks.filter(({ kind }) => kind === "user").map(({ commit }) => commit)).toEqual(promptsIn(entries));
      expect(landmarks.filter(({ changes }) => changes).map(({ commit }) => commit)).toEqual(
        changing.map((e) => e.commit),
      );
    }
  }
  let reads = 0;
  const entry = (commit: string) => {
    reads++;
    return history.entry(commit);
  };
  expect(stretches.line({ entry }, session.head).models).toEqual([0, 1, 2, 3, 4].map((number) => `mock/${number}`));
  expect(reads).toBeLessThan(1000);
  store.catalogue.forget();
  expect(store.disk.list(folder)).toEqual([]);
});

test("a fork, and its copy in the trash, are listed with the plain count", () => {
  const { store, session, commits } = grown(2500, 450);
  store.list();
  const at = commits[2000] as string;
  const fork = store.fork(store.fork(session, at), at);
  const entries = fork.history.conversation(fork.head);
  const { prompts = 0, replies = 0, listedTokens: tokens, listedCost: cost } = counted(entries);
  const expected = { messages: prompts + replies, lineage: { relation: "fork", commit: at } };
  expect(
    reopened(store)
      .list()
      .find(({ id }) => id === fork.id),
  ).toMatchObject({ ...expected, tokens, cost });
  moveToTrash(store, [fork.id]);
  expect(listTrash(store)).toMatchObject([expected]);
});

test("the commits that a merge takes for shared are those that a walk of the whole history finds", () => {
  const { store, session } = grown(90, 7);
  const { history } = session;
  const tips = session.tips();
  for (const head of tips) {
    const known = new Set(history.graph([head]).map(({ commit }) => commit));
    for (const commit of tips) {
      const shared = sharedCommits(session, commit, store.open(session.id, { head }));
      expect([...shared].filter((other) => !known.has(other))).toEqual([]);
      for (const entry of history.walk(commit)) {
        expect(shared.has(entry.commit)).toBe(known.has(entry.commit));
        if (known.has(entry.commit)) break;
        expect(shared.has(entry.parents[1] ?? "")).toBe(known.has(entry.parents[1] ?? ""));
      }
    }
  }
});
