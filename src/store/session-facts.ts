import { headline } from "../core/headline.ts";
import type { Entry, Lineage, Message } from "../core/message.ts";
import { addFigures, addMessage, type Figures } from "./figures.ts";
import type { Session } from "./session.ts";
import { isWaypoint, type Stretches, startsAmong } from "./stretches.ts";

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
  /** The commit that it needs next; undefined after the root. */
  next: string | undefined;
  readonly #id: string;
  readonly #head: string;
  readonly #figures: Figures = {};
  #preview = "";
  #start: { lineage?: Lineage } | undefined;

  constructor(id: string, head: string) {
    this.#id = id;
    this.#head = head;
    this.next = head;
  }

  get isComplete(): boolean {
    return this.next === undefined && this.#start !== undefined;
  }

  get hasPreview(): boolean {
    return this.#preview !== "";
  }

  get totals(): Totals {
    const { prompts = 0, replies = 0, results = 0, listedTokens: tokens, listedCost: cost } = this.#figures;
    const messages = prompts + replies + results;
    return { head: this.#head, messages, tokens, cost, preview: this.#preview, lineage: this.#start?.lineage };
  }

  add({ commit, parents, message }: Entry): void {
    if (commit !== this.next) return;
    this.next = parents[0];
    addMessage(this.#figures, message);
    if (message.kind === "user" || message.kind === "assistant") this.#preview ||= headline(message, 80);
    this.noteStart(message);
  }

  /** Takes the figures of everything from `next` back to the root. */
  addRest(figures: Figures): void {
    addFigures(this.#figures, figures);
    this.next = undefined;
  }

  /** Takes the rest from an earlier count up to `next`. */
  finishWith({ messages, tokens, cost, preview, lineage }: Totals): Totals {
    this.addRest({ listedTokens: tokens, listedCost: cost });
    const { totals } = this;
    return { ...totals, messages: totals.messages + messages, preview: totals.preview || preview, lineage };
  }

  noteStart(message: Message): void {
    if ((message.kind !== "session" && message.kind !== "origin") || message.session !== this.#id) return;
    this.#start = { lineage: message.lineage };
  }
}

/** Reads only what came after `known`, if the branch went on from there, or else after the last waypoint. */
export function totalSession(session: Session, stretches: Stretches, known?: Totals): Totals {
  const { history } = session;
  const tally = new Tally(session.id, session.head);
  while (tally.next) {
    if (tally.next === known?.head) return tally.finishWith(known);
    if (isWaypoint(tally.next) && tally.hasPreview) {
      const { figures, landmarks } = stretches.line(history, tally.next);
      tally.addRest(figures);
      for (const { message } of startsAmong(history, landmarks).reverse()) tally.noteStart(message);
    } else tally.add(history.entry(tally.next));
  }
  // After a rewind to before a fork's origin, that commit is on another branch.
  if (!tally.isComplete) {
    const { landmarks } = stretches.graph(history, session.tips());
    for (const { message } of startsAmong(history, landmarks)) tally.noteStart(message);
  }
  return tally.totals;
}
