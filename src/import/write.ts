// Makes a session of a conversation, or brings the session that it already has up to date.
import type { Entry, Lineage } from "../core/message.ts";
import { oneLine, shortId } from "../core/text.ts";
import { BRANCHES } from "../store/git/refs.ts";
import { LONGEST_NAME, NAME_REF, nameMessage, type Session } from "../store/session.ts";
import type { Placement, Store } from "../store/store.ts";
import { type Conversation, digest } from "./conversation.ts";
import type { Skipped } from "./format.ts";
import { type Grafted, graft } from "./graft.ts";
import { tagLabels } from "./labels.ts";

const MAIN = "main";

export interface Written {
  session: Session;
  created: boolean;
  /** How many commits are new. */
  added: number;
  /** All messages but the root, if the session was made from nothing else. */
  whole?: Map<string, Entry>;
}

/** The same on every machine and every time, which is how a second import finds the first. */
export function sessionIdOf(tool: string, id: string): string {
  return digest(tool, id).slice(0, 12);
}

/** The tool's id for a conversation, or else one made from its opening exchange. */
export function identityOf({ id, workspace, nodes }: Conversation): string {
  const opening = nodes.find(({ message }) => message.kind === "assistant") ?? nodes.at(-1);
  return id ?? digest(workspace ?? "", opening?.message.source ?? "").slice(0, 16);
}

export function writeConversation(
  store: Store,
  conversation: Conversation,
  options: { placement: Placement; time: number; skipped: Skipped },
): Written {
  const { tool, nodes, subtaskOf } = conversation;
  const { placement, skipped } = options;
  const id = sessionIdOf(tool, identityOf(conversation));
  const time = conversation.started ?? nodes.find(({ message }) => message.time)?.message.time ?? options.time;
  linkCalls(conversation);
  if (store.has(id)) {
    const session = store.open(id);
    return { session, created: false, added: update(session, conversation, time, skipped) };
  }

  const firstPrompt = nodes.find(({ message }) => message.kind === "user")?.message.text ?? "";
  const start: Start = {
    id,
    time,
    name: conversation.title?.trim() || oneLine(firstPrompt, 60) || `${tool} session`,
    source: `${tool}:${identityOf(conversation)}`,
    lineage: subtaskOf ? { relation: "subtask", session: sessionIdOf(tool, subtaskOf) } : undefined,
  };
  const fork = createFork(store, conversation, start, placement);
  if (fork) return { session: fork, created: true, added: update(fork, conversation, time, skipped) };

  let grafted: Grafted = { tip: "", added: new Map(), labels: [] };
  const session = store.create({ ...placement, ...start }, (batch, root) => {
    grafted = graft(conversation, { batch, root, entries: [], time }, skipped);
    const branch = (index: number): string => (index === 0 ? MAIN : index === 1 ? tool : `${tool}-${index}`);
    return new Map(endsOf(grafted).map((commit, index) => [branch(index), commit]));
  });
  tagLabels(session, grafted.labels);
  return { session, created: true, added: grafted.added.size, whole: grafted.added };
}

interface Start {
  id: string;
  name: string;
  time: number;
  source: string;
  lineage: Lineage | undefined;
}

/** Gives each result its tool's name and its subagent's session, and ids to calls of formats that have none. */
function linkCalls({ tool, nodes }: Conversation): void {
  const names = new Map<string, string>();
  let unnamed: string[] = [];
  for (const { message, subtask } of nodes) {
    if (message.kind === "assistant") {
      unnamed = [];
      for (const [index, call] of (message.toolCalls ?? []).entries()) {
        if (!call.id) {
          call.id = `call_${digest(message.source, String(index)).slice(0, 16)}`;
          unnamed.push(call.id);
        }
        names.set(call.id, call.name);
      }
    } else if (message.kind === "tool") {
      message.callId ||= unnamed.shift() ?? "unknown";
      message.tool = names.get(message.callId) ?? "tool";
      if (subtask) message.subtask = sessionIdOf(tool, subtask);
    }
  }
}

/** The commits that need a branch, the active one first. */
function endsOf({ tip, added }: Grafted): string[] {
  const parents = new Set(Array.from(added.values(), (entry) => entry.parents[0]));
  return [tip, ...[...added.keys()].filter((commit) => commit !== tip && !parents.has(commit))];
}

/** A copy of the start of an imported session shares its commits, so that they are found and counted once. */
function createFork(store: Store, conversation: Conversation, start: Start, placement: Placement): Session | undefined {
  const parentId = conversation.forkOf && sessionIdOf(conversation.tool, conversation.forkOf);
  if (!parentId || !store.has(parentId)) return undefined;
  const parent = store.open(parentId);
  const commits = new Map(parent.history.graph(parent.tips()).map(({ message, commit }) => [message.source, commit]));
  let commit: string | undefined;
  for (const { message } of conversation.nodes) {
    if (!commits.has(message.source)) break;
    commit = commits.get(message.source);
  }
  if (!commit) return undefined;

  const { id, name, time, source } = start;
  const lineage: Lineage = { relation: "fork", session: parentId, ...start.lineage, commit };
  const batch = parent.batch();
  const text = `Forked from ${parentId} at ${shortId(commit)}`;
  const refs = new Map([
    [BRANCHES + MAIN, batch.add([commit], { kind: "origin", text, session: id, lineage, time, source })],
    [NAME_REF, batch.add([], nameMessage(name, time))],
  ]);
  const fork = store.install(id, placement, { batch, refs, active: MAIN, sharing: parent.repository });
  if (lineage.relation === "fork") parent.moveBranch(`fork/${id}`, undefined, commit);
  return fork;
}

/** Returns how many commits are new. */
function update(session: Session, conversation: Conversation, time: number, skipped: Skipped): number {
  const entries = session.history.graph(session.tips());
  const batch = session.batch();
  const root = entries[0]?.commit ?? session.head;
  const grafted = graft(conversation, { batch, root, entries, time }, skipped);
  retitle(session, conversation.title);
  if (grafted.added.size > 0) {
    session.save(batch);
    moveBranches(session, conversation.tool, grafted);
  }
  tagLabels(session, grafted.labels);
  return grafted.added.size;
}

/** Moves only branches that an import made and nobody has written on; anything else new gets a new branch. */
function moveBranches(session: Session, tool: string, grafted: Grafted): void {
  const { history } = session;
  const ours = new RegExp(`^(${MAIN}|${tool}(-\\d+)?)$`);
  const untouched = [...session.branches()].filter(([name, at]) => ours.test(name) && history.entry(at).message.source);
  const follows = untouched.some(([name]) => name === session.branch);
  const free = new Map(untouched.map(([name, commit]) => [commit, name]));
  const [active] = endsOf(grafted).map((commit) => {
    let base = commit;
    for (let at = grafted.added.get(base); at; at = grafted.added.get(base)) base = at.parents[0] ?? "";
    const name = free.get(base);
    free.delete(base);
    return name && session.moveBranch(name, base, commit) ? name : session.createBranch(tool, commit);
  });
  if (follows && active) session.switchTo(active);
}

/** Tools think of a title some time after the start. A name that was given here stays. */
function retitle(session: Session, title: string | undefined): void {
  const named = session.repository.refs.read(NAME_REF);
  if (!title?.trim() || !named || session.history.entry(named).parents.length > 0) return;
  if (session.name() !== oneLine(title, LONGEST_NAME)) session.rename(title);
}
