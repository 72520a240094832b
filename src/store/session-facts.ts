import { headline } from "../core/headline.ts";
import type { Entry, Lineage, Message } from "../core/message.ts";
import type { Session } from "./session.ts";

/** What a few reads tell of a session, however long it is. */
export interface Facts {
  workspace: string;
  /** What identifies the workspace's project wherever it is moved. */
  marks?: string[];
  /** Work that ran on the side, such as a subagent's, and is not continued by default. */
  background?: boolean;
  name: string;
  branch: string;
  head: string;
  /** Those of `Session.tips` after the head. */
  tips: string[];
  /** Of the newest message on any branch, or of the last time it was picked. */
  updatedAt: number;
}

/** What takes reading the active branch. */
export interface Totals {
  /** The commit they were counted up to. */
  head: string;
  /** Prompts, replies and tool results. */
  messages: number;
  /** In and out; absent if never reported. */
  tokens?: number;
  cost?: number;
  /** The last thing said. */
  preview: string;
  lineage?: Lineage;
}

export function describeSession(session: Session): Facts {
  const config = session.repository.config.read();
  const tips = session.tips();
  const times = tips.map((tip) => session.history.entry(tip).message.time);
  return {
    workspace: config["coppice.workspace"] ?? "",
    marks: config["coppice.marks"]?.split("\n"),
    background: config["coppice.background"] === "true" || undefined,
    name: session.name(),
    branch: session.branch,
    head: session.head,
    tips: tips.slice(1),
    updatedAt: times.reduce((a, b) => Math.max(a, b), Number(config["coppice.used"]) || 0),
  };
}

/** Counts one conversation, given its messages from the head backwards. Messages of other lines are ignored. */
export class Tally {
  readonly totals: Totals;
  /** The commit that it needs next; undefined after the root. */
  next: string | undefined;
  readonly #id: string;
  #sawStart = false;

  constructor(id: string, head: string) {
    this.#id = id;
    this.next = head;
    this.totals = { head, messages: 0, preview: "" };
  }

  get isComplete(): boolean {
    return this.next === undefined && this.#sawStart;
  }

  add({ commit, parents, message }: Entry): void {
    if (commit !== this.next) return;
    this.next = parents[0];
    const spoken = message.kind === "user" || message.kind === "assistant";
    const usage = "usage" in message ? message.usage : undefined;
    const cost = "cost" in message ? message.cost : undefined;
    this.#count(spoken || message.kind === "tool" ? 1 : 0, usage && (usage.input ?? 0) + (usage.output ?? 0), cost);
    if (spoken) this.totals.preview ||= headline(message, 80);
    this.noteStart(message);
  }

  /** Takes the rest from an earlier count up to `next`. */
  finishWith(known: Totals): Totals {
    this.#count(known.messages, known.tokens, known.cost);
    return { ...this.totals, preview: this.totals.preview || known.preview, lineage: known.lineage };
  }

  noteStart(message: Message): void {
    if ((message.kind !== "session" && message.kind !== "origin") || message.session !== this.#id) return;
    this.#sawStart = true;
    this.totals.lineage = message.lineage;
  }

  #count(messages: number, tokens: number | undefined, cost: number | undefined): void {
    const { totals } = this;
    totals.messages += messages;
    if (tokens !== undefined) totals.tokens = (totals.tokens ?? 0) + tokens;
    if (cost !== undefined) totals.cost = (totals.cost ?? 0) + cost;
  }
}

/** Reads only what came after `known`, if the branch went on from there. */
export function totalSession(session: Session, known?: Totals): Totals {
  const tally = new Tally(session.id, session.head);
  while (tally.next) {
    if (tally.next === known?.head) return tally.finishWith(known);
    tally.add(session.history.entry(tally.next));
  }
  // After a rewind to before a fork's origin, that commit is on another branch.
  if (!tally.isComplete) for (const { message } of session.history.graph(session.tips())) tally.noteStart(message);
  return tally.totals;
}
