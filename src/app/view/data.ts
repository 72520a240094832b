import type { EventType, Kind, ToolCall, ToolMessage } from "../../core/message.ts";

/** What the graph and the chart need of a commit. */
export interface ViewNode {
  commit: string;
  parents: string[];
  time: number;
  kind: Kind;
  label: string;
  /** A tool call, its result or bookkeeping: what a graph may fold. */
  isStep: boolean;
  /** Tokens in the context after this reply. */
  context?: number;
  cost?: number;
}

export interface ViewMessage extends ViewNode {
  text: string;
  /** Set when a long text or diff was cut short; the whole message can be asked for. */
  clipped?: boolean;
  /** The person or the model. */
  speaker?: string;
  reasoning?: string;
  toolCalls?: ToolCall[];
  /** The call that a tool result answers. */
  call?: ToolCall;
  failure?: ToolMessage["failure"];
  /** Why a reply is not whole, or which changes were not captured. */
  warning?: string;
  event?: EventType;
  durationMs?: number;
  diff?: string;
  attachments?: { name: string; mime: string }[];
  /** The session that this one came from, or that did a subtask. */
  relative?: string;
}

export interface ViewRef {
  name: string;
  commit: string;
  type: "branch" | "fork" | "tag";
}

export interface Overview {
  id: string;
  name: string;
  branch: string;
  head: string;
  refs: ViewRef[];
}

/** What an exported page carries. */
export interface Snapshot {
  overview: Overview;
  messages: ViewMessage[];
  /** By commit, where in `blobs` each attachment is. */
  attachments: Record<string, number[]>;
  /** Base64, each once. */
  blobs: string[];
}

export function tipsOf({ head, refs }: Overview): string[] {
  return [...new Set([head, ...refs.map((ref) => ref.commit)])];
}
