import type { FileChange } from "../core/files.ts";
import type { Entry, Message, ToolCall } from "../core/message.ts";
import type { Model, ModelEvent } from "../core/model.ts";
import type { PermissionAnswer, PermissionRequest, Tool } from "../core/tool.ts";

export type TurnEvent =
  ModelEvent | { type: "tool-start"; call: ToolCall } | { type: "tool-output"; callId: string; chunk: string };

/** Everything that the turn loop needs. The loop itself neither stores nor draws. */
export interface TurnHost {
  model: Model;
  agent: string;
  system: string;
  tools: Tool[];
  signal: AbortSignal;
  /** The most replies that one turn may take. */
  maxSteps: number;
  /** The live context, with all that was recorded. */
  context(): Entry[];
  /** Durable on return. */
  record(message: Message, changes?: FileChange[]): void;
  permit(request: PermissionRequest): Promise<PermissionAnswer>;
  emit(event: TurnEvent): void;
  /** Runs before each request, when no call is waiting for its result. */
  beforeRequest(): Promise<void>;
  /** Shrinks the context after the server refused it as too long. Returns whether it did. */
  shrink(): Promise<boolean>;
}
