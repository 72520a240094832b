export interface Attachment {
  name: string;
  /** `image/png`, `text/plain`... */
  mime: string;
  /** On a stored message, read from the repository on each access. */
  readonly data: Uint8Array;
}

export interface ToolCall {
  id: string;
  name: string;
  /** As the model wrote them: usually JSON, not always valid. */
  arguments: string;
}

/** A figure that was not reported is absent, never 0. */
export interface Usage {
  /** Includes `cached`. */
  input?: number;
  /** Includes reasoning. */
  output?: number;
  cached?: number;
}

export interface Reasoning {
  text: string;
  /** What the provider wants sent back (signatures, encrypted items). Valid only for the model that wrote it. */
  replay?: unknown;
}

export type StopReason = "done" | "tools" | "length" | "interrupted" | "error";

export interface Lineage {
  relation: "fork" | "clone" | "replay" | "subtask";
  session: string;
  /** Where in that session this one began. */
  commit?: string;
}

interface Common {
  text: string;
  /** Milliseconds since the epoch. The store's clock fills it in when absent. */
  time?: number;
  attachments?: Attachment[];
  /** For an imported message: `<tool>:<its id there>`. */
  source?: string;
}

/** Recorded wherever reading back may stop, so that resuming needs nothing older. */
export interface Settings {
  model?: string;
  agent?: string;
}

/** The root commit. */
export interface SessionMessage extends Common {
  kind: "session";
  session: string;
  lineage?: Lineage;
  /** The workspace's git identity, the same on every machine. */
  project?: string;
}

/** The first commit of a fork or clone that its parent does not have. */
export interface OriginMessage extends Common {
  kind: "origin";
  session: string;
  lineage: Lineage;
}

/** A prompt: a person's, or a subagent's task. Never injected context. */
export interface UserMessage extends Common {
  kind: "user";
  author?: string;
  workspaceCommit?: string;
  workspaceBranch?: string;
  seen?: SeenFile[];
  /** Set when this one prompt was routed to an agent other than the session's. */
  agent?: string;
}

export interface AssistantMessage extends Common, Settings {
  kind: "assistant";
  toolCalls?: ToolCall[];
  reasoning?: Reasoning;
  usage?: Usage;
  /** US dollars. */
  cost?: number;
  durationMs?: number;
  stop?: StopReason;
  error?: string;
}

/** A file's content as the model saw it, which entitles it to edit that content. */
export interface SeenFile {
  path: string;
  hash: string;
}

export interface ToolMessage extends Common {
  kind: "tool";
  callId: string;
  tool: string;
  /** Absent when the call succeeded. */
  failure?: "error" | "denied" | "interrupted";
  durationMs?: number;
  seen?: SeenFile[];
  /** Changes that are missing from `files/`, each as `path: reason`. */
  notCaptured?: string[];
  /** The child session that did the work. */
  subtask?: string;
}

/** Replaces everything older than `keep` with its text. */
export interface CheckpointMessage extends Common, Settings {
  kind: "checkpoint";
  reason: "compact" | "auto" | "reset";
  /** The oldest commit that stays in the context. Absent when none does. */
  keep?: string;
  usage?: Usage;
  cost?: number;
}

/** Records files as they were before the agent touched them, or after someone else did. */
export interface FilesMessage extends Common {
  kind: "files";
}

export interface ApprovalMessage extends Common, Settings {
  kind: "approval";
}

/** Has two parents. Its text is what the second one adds to the conversation. */
export interface MergeMessage extends Common {
  kind: "merge";
  usage?: Usage;
  cost?: number;
}

export type EventType =
  /** The system prompt in force from here on, as the one attachment. */
  | "system"
  /** The model and agent for future turns. */
  | "settings"
  /** Text for the model that no person typed. */
  | "context"
  /** A command that the person ran, with its output. The model sees it. */
  | "shell"
  /** A run of the project's verify command. The model sees it if it failed. */
  | "verify"
  /** The turn was stopped at a limit. */
  | "limit"
  /** The session's name. Only on the ref that is outside the branches. */
  | "name"
  /** For people only. Also any commit that Coppice did not write. */
  | "note";

export interface EventMessage extends Common, Settings {
  kind: "event";
  event: EventType;
  failed?: boolean;
  notCaptured?: string[];
}

export type Message =
  | SessionMessage
  | OriginMessage
  | UserMessage
  | AssistantMessage
  | ToolMessage
  | CheckpointMessage
  | FilesMessage
  | ApprovalMessage
  | MergeMessage
  | EventMessage;

export type Kind = Message["kind"];

/** A message in its place in history. */
export interface Entry<M extends Message = Message> {
  commit: string;
  /** The first parent is the conversation. */
  parents: string[];
  tree: string;
  message: M & { time: number };
}

export type EntryOf<K extends Kind> = Entry<Extract<Message, { kind: K }>>;

export function isKind<K extends Kind>(entry: Entry, kind: K): entry is EntryOf<K> {
  return entry.message.kind === kind;
}
