import { headline } from "../../core/headline.ts";
import { type AssistantMessage, type Entry, type EntryOf, isKind, type ToolCall } from "../../core/message.ts";
import type { History } from "../../store/history.ts";
import type { Session } from "../../store/session.ts";
import { unifiedDiff } from "../../workspace/diff.ts";
import type { Overview, ViewMessage, ViewNode, ViewRef } from "./data.ts";

const LABEL_LENGTH = 90;
const CLIPPED_LENGTH = 30_000;

export function overviewOf(session: Session): Overview {
  const refs: ViewRef[] = [];
  for (const [name, commit] of session.branches()) {
    refs.push({ name, commit, type: name.startsWith("fork/") ? "fork" : "branch" });
  }
  for (const [name, commit] of session.tags()) refs.push({ name, commit, type: "tag" });
  return { id: session.id, name: session.name(), branch: session.branch, head: session.head, refs };
}

export function viewNode({ commit, parents, message }: Entry): ViewNode {
  const { kind, time } = message;
  const usage = message.kind === "assistant" ? message.usage : undefined;
  const callsTools = message.kind === "assistant" && Boolean(message.toolCalls?.length);
  return {
    commit,
    parents,
    time,
    kind,
    label: headline(message, LABEL_LENGTH),
    isStep: callsTools || kind === "tool" || kind === "files" || kind === "event",
    context: usage?.input === undefined ? undefined : usage.input + (usage.output ?? 0),
    cost: "cost" in message ? message.cost : undefined,
  };
}

/** A message as the page shows it. What only a provider reads, such as encrypted reasoning, is left out. */
export function viewMessage(history: History, entry: Entry): ViewMessage {
  const { message } = entry;
  const view: ViewMessage = {
    ...viewNode(entry),
    text: message.text,
    attachments: message.attachments?.map(({ name, mime }) => ({ name, mime })),
  };
  if (message.kind === "user") view.speaker = message.author;
  if (message.kind === "event") Object.assign(view, { event: message.event, failure: message.failed && "error" });
  if ("lineage" in message) view.relative = message.lineage?.session;
  if ("durationMs" in message) view.durationMs = message.durationMs;
  if ("notCaptured" in message && message.notCaptured) view.warning = `Not captured: ${message.notCaptured.join(", ")}`;
  if (message.kind === "assistant") {
    const { model, reasoning, toolCalls } = message;
    Object.assign(view, { speaker: model, reasoning: reasoning?.text, toolCalls, warning: whyCutShort(message) });
  }
  if (isKind(entry, "tool")) {
    const { failure, subtask } = entry.message;
    Object.assign(view, { call: callOf(history, entry), failure, relative: subtask });
  }
  const [parent] = entry.parents;
  // A `files` commit is a file as it was found, not a change that anyone made here.
  if (parent && message.kind !== "files") {
    view.diff = history.changes(parent, entry.commit).map(unifiedDiff).join("") || undefined;
  }
  return view;
}

/** Keeps a page small whatever its messages hold. */
export function clip(view: ViewMessage): ViewMessage {
  const { text, diff, reasoning } = view;
  if (![text, diff, reasoning].some((part) => part && part.length > CLIPPED_LENGTH)) return view;
  const cut = (part: string): string => part.slice(0, CLIPPED_LENGTH);
  return {
    ...view,
    clipped: true,
    text: cut(text),
    diff: diff && cut(diff),
    reasoning: reasoning && cut(reasoning),
  };
}

function whyCutShort({ stop, error }: AssistantMessage): string | undefined {
  if (stop === "interrupted") return "Interrupted";
  if (stop === "length") return "Stopped at the model's output limit";
  return error;
}

function callOf(history: History, { parents, message }: EntryOf<"tool">): ToolCall {
  for (const earlier of history.walk(parents[0])) {
    if (earlier.message.kind === "user") break;
    if (!isKind(earlier, "assistant")) continue;
    const call = earlier.message.toolCalls?.find(({ id }) => id === message.callId);
    if (call) return call;
    break;
  }
  return { id: message.callId, name: message.tool, arguments: "" };
}
