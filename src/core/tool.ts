import type { FileChange } from "./files.ts";
import type { Attachment, SeenFile } from "./message.ts";

export interface ToolSpec {
  name: string;
  description: string;
  /** JSON Schema. */
  parameters: Record<string, unknown>;
}

export interface PermissionRequest {
  /** `read` is asked only for a sensitive file or one outside the workspace; `tool` is for an external tool. */
  action: "read" | "edit" | "shell" | "tool";
  /** The path, command or tool name that rules are matched against. */
  target: string;
  /** A unified diff of what an edit would do. */
  diff?: string;
  /** Anything else a person needs in order to decide. */
  detail?: string;
}

export type PermissionAnswer = { allow: "once" | "always" } | { allow: false; reason?: string };

export interface ToolContext {
  callId: string;
  signal: AbortSignal;
  /** Path to hash, for each file that the model has seen in the live context. */
  seen: ReadonlyMap<string, string>;
  /** For showing output while the tool runs. */
  onOutput(chunk: string): void;
}

export interface ToolOutcome {
  /** What the model is told. */
  text: string;
  failure?: "error" | "interrupted";
  /** Images go to the model; anything else is only kept. */
  attachments?: Attachment[];
  seen?: SeenFile[];
  changes?: FileChange[];
  /** Changes that are missing from `changes`, each as `path: reason`. */
  notCaptured?: string[];
  subtask?: string;
}

/** A call that was checked and has had no effect yet. */
export interface PreparedCall {
  permission?: PermissionRequest;
  run(): Promise<ToolOutcome>;
}

export interface Tool extends ToolSpec {
  /** A read-only tool changes nothing, so calls to it may run side by side. */
  readOnly: boolean;
  /** Whatever this or `run` throws goes to the model as a failed result. */
  prepare(input: unknown, context: ToolContext): Promise<PreparedCall>;
}
