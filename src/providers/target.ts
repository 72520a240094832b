import type { Endpoint } from "./endpoint.ts";
import type { ModelSettings } from "./settings.ts";

/** A part of a request that some servers refuse, and that a conversation can do without. */
export type Extra = "usage" | "summary" | "encryption" | "cache";

/** One model on one server, with what this process has learned about it. */
export interface Target {
  name: string;
  /** The server's name for the model. */
  id: string;
  endpoint: Endpoint;
  settings: ModelSettings;
  refused: Set<Extra>;
  /** The `imageKey` of each image in a request that was refused for its images. */
  refusedImages: Set<string>;
  /** The server has refused the reasoning of messages before this index. */
  replayFrom: number;
  /** The context window, as the server itself gave it. */
  reportedWindow?: number;
  /** The server has answered, so a failure to reach it may pass. */
  reached?: boolean;
}
