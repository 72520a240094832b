// Adds to a batch those messages of a conversation that a session does not have yet.
import type { AssistantMessage, Entry, Message } from "../core/message.ts";
import type { Batch } from "../store/batch.ts";
import { MAX_TEXT_BYTES } from "../store/format/encode.ts";
import type { Conversation, Node } from "./conversation.ts";
import type { Skipped } from "./format.ts";
import type { Label } from "./labels.ts";
import { remainderOf } from "./remainder.ts";

export interface Grafted {
  /** The commit for the conversation's tip. */
  tip: string;
  /** The new commits, parents first. Their `tree` is not filled in. */
  added: Map<string, Entry>;
  labels: Label[];
}

export interface Stock {
  batch: Batch;
  root: string;
  /** What the session has, parents first. */
  entries: Entry[];
  /** For a first message that has no time. */
  time: number;
}

/** Where a node ended up, and what of the responses before it is still to be written. */
interface Spot {
  commit: string;
  time: number;
  owed: AssistantMessage[];
}

export function graft(conversation: Conversation, stock: Stock, skipped: Skipped): Grafted {
  const stored = new Stored(stock.entries);
  const added = new Map<string, Entry>();
  const spots = new Map<Node | undefined, Spot>([[undefined, { commit: stock.root, time: stock.time, owed: [] }]]);
  const add = (parent: string, whole: Entry["message"]): string => {
    const message = withinLimit(whole, skipped);
    const commit = stock.batch.add([parent], message);
    added.set(commit, { commit, parents: [parent], tree: "", message });
    return commit;
  };
  const settle = (spot: Spot): void => {
    for (const message of spot.owed.splice(0)) spot.commit = add(spot.commit, { ...message, time: spot.time });
  };

  for (const node of conversation.nodes) {
    const above = spots.get(node.parent) as Spot;
    const { message } = node;
    const time = message.time ?? above.time;
    const known = stored.find(message, above.commit);
    // The rest of a response waits for the results of the calls that were already made.
    if (!known && !(message.kind === "tool" && stored.calls.has(message.callId))) settle(above);
    const spot: Spot = { commit: above.commit, time, owed: above.owed.splice(0) };
    if (known) {
      spot.commit = stored.after(known[0].commit);
      const responses = known.map((entry) => entry.message).filter((each) => each.kind === "assistant");
      const rest = message.kind === "assistant" ? remainderOf(message, responses) : undefined;
      if (rest) spot.owed.push(rest);
    } else if (!isBlank(message)) {
      const keep = node.keep && stored.find(node.keep.message)?.[0].commit;
      const kept = message.kind === "checkpoint" && node.keep ? { keep: keep ?? spots.get(node.keep)?.commit } : {};
      spot.commit = add(above.commit, { ...message, time, ...kept });
    }
    spots.set(node, spot);
  }
  for (const spot of spots.values()) settle(spot);
  const commitOf = (node: Node | undefined): string => spots.get(node)?.commit ?? stock.root;
  const labels = Array.from(conversation.labels.values(), ({ name, node }) => ({ name, commit: commitOf(node) }));
  return { tip: commitOf(conversation.tip), added, labels };
}

function isBlank(message: Message): boolean {
  if (message.kind !== "assistant") return false;
  const { text, toolCalls, reasoning, usage, error, attachments } = message;
  return !(text || toolCalls || reasoning || usage || error || attachments);
}

const KEPT_OF_TOO_LONG = 1024 * 1024;

/** A text or a file that the store would refuse costs only itself. */
function withinLimit(message: Entry["message"], skipped: Skipped): Entry["message"] {
  const { text, attachments } = message;
  const tooLong = text.length > MAX_TEXT_BYTES / 3 && Buffer.byteLength(text) > MAX_TEXT_BYTES;
  const fitting = attachments?.filter(({ data }) => data.length <= MAX_TEXT_BYTES);
  if (!tooLong && fitting?.length === attachments?.length) return message;
  skipped.oversized++;
  const kept = tooLong ? text.slice(0, KEPT_OF_TOO_LONG) : text;
  return { ...message, attachments: fitting, text: `${kept}\n[Part of this message was too large to import.]` };
}

/** The imported messages of a session. */
class Stored {
  readonly calls: Set<string> = new Set();
  readonly #bySource = new Map<string, [Entry, ...Entry[]]>();
  readonly #byPlace = new Map<string, Entry>();
  /** Commits that stand for no message of the source: the rest of a response, or the start of a fork. */
  readonly #inserted = new Map<string | undefined, string>();

  constructor(entries: Entry[]) {
    for (const entry of entries) {
      const { message, parents } = entry;
      if (!message.source || message.kind === "session") continue;
      const earlier = this.#bySource.get(message.source);
      if (earlier || message.kind === "origin") this.#inserted.set(parents[0], entry.commit);
      if (earlier) earlier.push(entry);
      else this.#bySource.set(message.source, [entry]);
      this.#byPlace.set(`${parents[0]} ${message.kind} ${message.time}`, entry);
      if (message.kind === "assistant") for (const { id } of message.toolCalls ?? []) this.calls.add(id);
    }
  }

  /** By its source, or else by its place, time and text: pi gives new ids to all of a file when it upgrades it. */
  find(message: Node["message"], parent?: string): [Entry, ...Entry[]] | undefined {
    const same = this.#bySource.get(message.source);
    if (same || this.#byPlace.size === 0) return same;
    const twin = this.#byPlace.get(`${parent} ${message.kind} ${message.time}`);
    return twin?.message.text === message.text ? this.#bySource.get(twin.message.source ?? "") : undefined;
  }

  /** The commit that the next message of the source goes on. */
  after(commit: string): string {
    let last = commit;
    for (let next = this.#inserted.get(last); next; next = this.#inserted.get(last)) last = next;
    return last;
  }
}
