// Random command sequences, checked after every step against a tree that lives in memory.
import fc from "fast-check";
import { expect, test } from "vitest";
import { App } from "../../src/app/app.ts";
import { Chat } from "../../src/app/chat/chat.ts";
import { memoryStore } from "../../src/app/sessions/memory-store.ts";
import { fsck, git } from "../support/scratch.ts";
import { chatting } from "./chatting.ts";

interface Node {
  kind: string;
  /** Of a prompt or a reply. */
  text?: string;
  parent?: Node;
  merged?: Node;
  /** For a cherry-picked prompt, the one it was first copied from. */
  original?: Node;
  /** Learned when the node is first seen, and never different afterwards. */
  commit?: string;
}

interface Modelled {
  id: string;
  head: Node;
  nodes: Set<Node>;
  names: Map<string, Node>;
  redo: Node[];
  /** After a checkout or a rename, what lies beyond `redo` depends on the branch. */
  redoEnds: boolean;
}

const KINDS = ["session", "user", "assistant", "tool", "checkpoint", "merge"];
const line = (node?: Node): Node[] => (node ? [...line(node.parent), node] : []);
const ancestry = (node?: Node, found = new Set<Node>()): Set<Node> =>
  node && !found.has(node) ? ancestry(node.merged, ancestry(node.parent, found.add(node))) : found;
const turns = (node: Node) => line(node).filter(({ kind }) => kind === "user" || kind === "merge");

async function world(numbers: number[]) {
  const first = await chatting(["p0"]);
  let real: Awaited<ReturnType<typeof first.reopen>> = first;
  let count = 0;
  const oneOf = <T>(items: Iterable<T>) => [...items][numbers.pop()! % [...items].length];
  const root: Node = { kind: "session" };
  const id = real.session().id;
  let now: Modelled = { id, head: root, nodes: new Set([root]), names: new Map(), redo: [], redoEnds: true };
  const sessions = [now];

  function add(...nodes: Node[]) {
    for (const node of nodes) {
      now.head = { ...node, parent: now.head, commit: undefined };
      for (const held of ancestry(now.head)) now.nodes.add(held);
      if (node.kind === "user" || node.kind === "merge") Object.assign(now, { redo: [], redoEnds: true });
    }
  }
  const calls = (many: number) => [{ kind: "assistant", text: "" }, ...Array(many).fill({ kind: "tool" })];
  async function say(text: string, callCount = 0) {
    await real.say(text);
    add({ kind: "user", text }, ...(callCount ? calls(callCount) : []), { kind: "assistant", text: `re ${text}` });
  }
  function back(turn: Node) {
    for (const later of turns(now.head).slice(turns(now.head).indexOf(turn)).reverse()) {
      now.redo.push(now.head);
      now.head = later.parent!;
    }
  }
  function derive(id: string, changes: Partial<Modelled>) {
    now = { ...now, id, nodes: new Set(now.nodes), names: new Map(now.names), redo: [...now.redo], ...changes };
    sessions.push(now);
  }
  async function compact() {
    if ((await real.command("/compact")).compacted) add({ kind: "checkpoint" });
  }
  async function undo() {
    const turn = turns(now.head).at(-1);
    if (!turn) return expect(real.command("/undo")).rejects.toThrow("nothing to undo");
    await real.command("/undo");
    back(turn);
  }
  async function merge(flag: string) {
    const from = oneOf(sessions)!;
    const node = from === now ? oneOf(now.nodes)! : from.head;
    const known = ancestry(now.head);
    const isNews = (other: Node) => !known.has(other) && other.kind !== "checkpoint" && !known.has(other.merged!);
    const command = `/merge ${flag} ${from === now ? node.commit : from.id}`;
    expect((await real.command(command)).merged).toBe(line(node).some(isNews));
    if (line(node).some(isNews)) add({ kind: "merge", merged: node });
    expect((await real.command(command)).merged).toBe(false);
  }
  add({ kind: "user", text: "p0" }, { kind: "assistant", text: "re p0" });

  const steps: Record<string, () => Promise<unknown>> = {
    say: () => say(`p${++count}`),
    parallel: () => say(`parallel p${++count}`, 3),
    async interruptReply() {
      const text = `hang p${++count}`;
      await real.start(text);
      add({ kind: "user", text }, { kind: "assistant", text: "partial" });
      // A move stops the run by itself.
      await (oneOf([true, false]) ? undo() : real.chat.stop());
    },
    async interruptCalls() {
      const text = `slow p${++count}`;
      await real.start(text, "tool-start");
      await real.chat.stop();
      add({ kind: "user", text }, ...calls(2));
    },
    model: () => real.command(`/model ${oneOf(["one", "two"])}`),
    agent: () => real.command(`/agent ${oneOf(["plan", "build"])}`).then(() => real.command("/agent build")),
    compact,
    compactTwice: () => compact().then(compact),
    reset: () => real.command("/reset").then(() => add({ kind: "checkpoint" })),
    undo,
    async redo() {
      if (now.redo.length > 0) await real.command("/redo");
      else if (now.redoEnds) await expect(real.command("/redo")).rejects.toThrow("nothing to redo");
      now.head = now.redo.pop() ?? now.head;
    },
    async rewind() {
      const turn = oneOf(turns(now.head));
      if (!turn) return;
      await real.command(`/rewind ${turn.commit}`);
      back(turn);
    },
    async checkout() {
      const [name, node] = oneOf([...now.names, ...[...now.nodes].map((node) => [node.commit!, node] as const)])!;
      await real.command(`/checkout ${name}`);
      Object.assign(now, { head: node, redo: [], redoEnds: false });
    },
    async tag() {
      const node = oneOf(now.nodes)!;
      await real.command(`/tag my tag ${++count} --at ${node.commit}`);
      now.names.set(`my tag ${count}`, node);
    },
    branch: () => real.command(`/branch idea ${++count} --at ${oneOf(now.nodes)!.commit}`),
    async renameBranch() {
      await real.command(`/branch --rename renamed-${++count}`);
      Object.assign(now, { redo: [], redoEnds: false });
    },
    clone: async () => derive((await real.command("/clone")).id, {}),
    async fork() {
      const node = oneOf(now.nodes)!;
      const before = node.parent && oneOf([true, false]);
      const head = before ? node.parent! : node;
      const { id } = await real.command(`/fork ${before ? "--before" : "--at"} ${node.commit}`);
      derive(id, { head, nodes: ancestry(head), names: new Map(), redo: [], redoEnds: true });
    },
    async use() {
      now = oneOf(sessions)!;
      await real.command(`/use ${now.id}`);
    },
    merge: () => merge(""),
    mergeVerbatim: () => merge("--verbatim"),
    async cherryPick() {
      const last = oneOf([...now.nodes].filter(({ text }) => text?.startsWith("re ")));
      const turn = last && turns(last).at(-1)!;
      if (!turn) return;
      await real.command(`/cherry-pick ${last.commit}`);
      const original = turn.original ?? turn;
      if (line(now.head).some((node) => (node.original ?? node) === original)) return;
      add({ ...turn, original }, ...line(last).slice(line(turn).length));
    },
    async restart() {
      real = await first.reopen(now.id);
    },
    async deleteAnother() {
      const other = oneOf(sessions.filter((session) => session !== now));
      if (!other) return;
      await real.command(`/delete ${other.id} --yes`);
      if (oneOf([true, false])) return real.command(`/trash restore ${other.id}`);
      await real.command("/trash empty --yes");
      sessions.splice(sessions.indexOf(other), 1);
      for (const session of sessions) checkRepository(session);
    },
  };

  function checkRepository({ id, nodes }: Modelled) {
    const path = real.store.pathOf(id);
    fsck(path);
    const held = new Set(git(path, "rev-list", "--branches").split("\n"));
    expect([...nodes].filter(({ commit }) => !held.has(commit!))).toEqual([]);
  }

  async function check() {
    // Read afresh: the position is what a restart would find.
    const session = real.store.open(now.id);
    expect([real.session().id, real.session().head]).toEqual([now.id, session.head]);
    const entries = session.history.conversation(session.head).filter(({ message }) => KINDS.includes(message.kind));
    const expected = line(now.head);
    const said = ({ kind, text }: Node) => (kind === "user" || kind === "assistant" ? `${kind} ${text}` : kind);
    expect(entries.map(({ message }) => said(message))).toEqual(expected.map(said));
    for (const [at, node] of expected.entries()) node.commit ??= entries[at]!.commit;
    expect(entries.map(({ commit }) => commit)).toEqual(expected.map(({ commit }) => commit));
    // A turn that was undone while it ran was never the head when we looked.
    for (const entry of session.history.graph(session.tips())) {
      const unseen = [...now.nodes].find((node) => !node.commit && said(node) === said(entry.message));
      const follows = unseen?.kind === "user" || unseen?.parent?.commit === entry.parents[0];
      if (unseen && follows) unseen.commit = entry.commit;
    }
    checkRepository(now);

    const copy = memoryStore(session);
    const probe = new Chat(new App(real.app.env, real.cwd, copy), real.chat.ui, real.chat.chosen);
    await probe.open(copy.open(now.id));
    expect((await probe.send({ text: "probe" })).status).toBe("completed");
    const sent = real.mock.requests.at(-1)!.messages.filter(({ role }) => role === "user");
    const live = expected.slice(expected.findLastIndex(({ kind }) => kind === "checkpoint") + 1);
    const prompts = [...live.filter(({ kind }) => kind === "user").map(({ text }) => text), "probe"];
    const sentPrompts = sent.map(({ text }) => text).filter((text) => /^(\w+ )?p(\d+|robe)$/.test(text));
    expect(live.length === expected.length ? sentPrompts : sentPrompts.slice(-prompts.length)).toEqual(prompts);
  }
  await check();
  return { steps, check };
}

const SEEDS = Array.from({ length: Number(process.env.MODEL_SEEDS ?? 5) }, (_, at) => at + 1);

test.each(SEEDS)("every command, in the order of seed %i, keeps the tree as the model has it", async (seed) => {
  const numbers = fc.sample(fc.noBias(fc.nat(1 << 20)), { seed, numRuns: 1000 });
  const { steps, check } = await world(numbers);
  const names = Object.keys(steps);
  const often = ["say", "say", "parallel", "undo", "undo", "undo", "redo", "redo", "redo"];
  const order = [...names, ...names, ...often, ...often]
    .map((name) => ({ name, rank: numbers.pop()! }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ name }) => name);
  for (const [at, name] of order.entries()) {
    try {
      await steps[name]!();
      await check();
    } catch (error) {
      (error as Error).message += `\nAfter: ${order.slice(0, at + 1).join(" ")}`;
      throw error;
    }
  }
});
