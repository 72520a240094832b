import fc from "fast-check";
import { expect, test } from "vitest";
import { nest } from "../../src/app/sessions/lineage.ts";
import { layOutGraph } from "../../src/app/timeline/graph-layout.ts";
import { isValidRef } from "../../src/store/git/refs.ts";
import { outlineOf } from "../../src/store/outline.ts";
import { tidyRefName } from "../../src/store/ref-names.ts";
import { openChat } from "../support/chat.ts";
import { memoryStore, user } from "../support/stores.ts";

const graphs = fc.array(fc.array(fc.nat(), { maxLength: 2 }), { size: "medium" }).map((picks) =>
  picks.map((parents, at) => ({
    commit: String(at),
    parents: at ? [...new Set(parents.map((pick) => String(pick % at)))] : [],
  })),
);

test("following each line up from a commit leads to its parents", () => {
  const property = fc.property(graphs, (nodes) => {
    const rows = layOutGraph(nodes, nodes.at(-1)?.commit);
    expect(rows.map(({ node }) => node.commit).sort()).toEqual(nodes.map(({ commit }) => commit).sort());
    const lines = new Map<number, string>();
    for (const { node, lane, from, below } of rows) {
      expect(from.map((other) => lines.get(other))).toEqual(node.parents);
      lines.set(lane, node.commit);
      for (const other of lines.keys()) if (!below.includes(other)) lines.delete(other);
    }
    expect(lines.size).toBe(0);
  });
  fc.assert(property, { seed: 1 });
});

test("a thousand rewinds need two lanes", () => {
  const nodes = Array.from({ length: 1000 }, (_, at) => [
    { commit: `${at}`, parents: [`${at - 1}`] },
    { commit: `left ${at}`, parents: [`${at}`] },
  ]).flat();
  expect(Math.max(...layOutGraph(nodes, "999").map(({ lane }) => lane))).toBe(1);
});

test("a family stands where its newest member does, and a loop of parents loses nobody", () => {
  const session = (id: string, parent?: string) => ({
    id,
    lineage: parent ? { relation: "fork" as const, session: parent } : undefined,
  });
  const rows = nest([
    session("c", "a"),
    session("x"),
    session("b", "a"),
    session("a"),
    session("p", "q"),
    session("q", "p"),
  ]);
  expect(rows.map(({ prefix, item }) => prefix + item.id)).toEqual(["a", "├─ c", "└─ b", "x", "q", "└─ p"]);
});

test("any typed name tidies to a valid ref or to nothing", () => {
  const typed = fc
    .array(fc.constantFrom(...". / - .lock @ { ~ \\ a é * \0 \n".split(" "), " "))
    .map((parts) => parts.join(""));
  const property = fc.property(typed, (text) => !tidyRefName(text) || isValidRef(`refs/tags/${tidyRefName(text)}`));
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test("a cached outline follows new commits and lost branches, and a broken one is rebuilt", () => {
  const store = memoryStore();
  const session = store.create({ name: "long", workspace: "/project" }, (batch, root) => {
    const tip = Array.from({ length: 600 }).reduce<string>((parent, _, at) => batch.add([parent], user(`${at}`)), root);
    return new Map([
      ["main", tip],
      ["side", batch.add([root], user("side"))],
    ]);
  });
  const expectCurrent = () => {
    const commits = (nodes: { commit: string }[]) => nodes.map(({ commit }) => commit).sort();
    expect(commits(outlineOf(store, session, session.tips()))).toEqual(commits(session.history.graph(session.tips())));
  };
  expectCurrent();
  session.append(user("new"));
  session.moveBranch("side", session.resolve("side"), undefined);
  expectCurrent();
  const file = `${store.cacheFolder}/outlines-1/${session.id}.json`;
  expect(String(store.disk.read(file))).toContain(session.resolve("HEAD~1"));
  store.disk.replaceCache(file, "[1,");
  expectCurrent();
});

test("the first tree of a long session opens on its newest commits, and reaches the rest by a row or a search", async () => {
  const pickers: any[] = [];
  let choose = async (picker: any) => picker.choices[pickers.length === 1 ? 0 : picker.selected - 1];
  const pick = async (picker: any) => {
    pickers.push(picker);
    return { key: "enter", value: (await choose(picker)).value };
  };
  const { app, chat, command, messages } = openChat({ dialogs: { pick } });
  const session = app.store.create({ name: "long", workspace: app.workspace }, (batch, root) => {
    const line = [root];
    for (let at = 1; at <= 1200; at++) line.push(batch.add([line.at(-1)!], { ...user(`p${at}.`), time: at * 1000 }));
    const side = batch.add([line[5]!], { ...user("side"), time: 1300_000 });
    return new Map([
      ["main", line.at(-1)!],
      ["side", side],
    ]);
  });
  await chat.open(session);
  const drawn = ({ prefix, label }: any) => prefix + label;

  await command("/tree");
  const [recent, whole] = pickers;
  expect(recent.choices.slice(0, 3).map(drawn)).toEqual([
    "┊ Earlier commits",
    "├─● (side) user: side",
    "● user: p202.",
  ]);
  expect(drawn(recent.choices[recent.selected])).toBe("● (HEAD, main) user: p1200.");
  expect(whole.choices).toHaveLength(1202);
  expect(messages().at(-1).text).toBe("p201.");

  await command("/checkout main");
  app.store.disk.removeTree(app.store.cacheFolder);
  choose = async (picker) => (await picker.filter("p7."))[0];
  await command("/tree");
  expect([pickers.at(-1).choices.length, messages().at(-1).text]).toEqual([1001, "p7."]);
  await command("/tree");
  expect(pickers.at(-1).choices).toHaveLength(1202);
});
