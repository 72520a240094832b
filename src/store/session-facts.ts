import { headline } from "../core/headline.ts";
import type { Entry, Lineage } from "../core/message.ts";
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

/** Reads only what came after `known`, if the branch went on from there. */
export function totalSession(session: Session, known?: Totals): Totals {
  const totals: Totals = { head: session.head, messages: 0, preview: "" };
  const add = (messages: number, tokens: number | undefined, cost: number | undefined): void => {
    totals.messages += messages;
    if (tokens !== undefined) totals.tokens = (totals.tokens ?? 0) + tokens;
    if (cost !== undefined) totals.cost = (totals.cost ?? 0) + cost;
  };
  let start: Entry | undefined;
  for (const entry of session.history.walk(session.head)) {
    if (entry.commit === known?.head) {
      add(known.messages, known.tokens, known.cost);
      return { ...totals, preview: totals.preview || known.preview, lineage: known.lineage };
    }
    const { message } = entry;
    const spoken = message.kind === "user" || message.kind === "assistant";
    const usage = "usage" in message ? message.usage : undefined;
    const cost = "cost" in message ? message.cost : undefined;
    add(spoken || message.kind === "tool" ? 1 : 0, usage && (usage.input ?? 0) + (usage.output ?? 0), cost);
    if (spoken) totals.preview ||= headline(message, 80);
    if (startsSession(entry, session.id)) start = entry;
  }
  // After a rewind to before a fork's origin, that commit is on another branch.
  start ??= session.history.graph(session.tips()).find((entry) => startsSession(entry, session.id));
  return { ...totals, lineage: start && "lineage" in start.message ? start.message.lineage : undefined };
}

function startsSession({ message }: Entry, id: string): boolean {
  return (message.kind === "session" || message.kind === "origin") && message.session === id;
}
