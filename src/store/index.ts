export { CoppiceError, type ErrorCode } from "../core/errors.ts";
export type * from "../core/files.ts";
export type * from "../core/message.ts";
export type { Batch } from "./batch.ts";
export type { FileSystem } from "./filesystem.ts";
export { FORMAT } from "./format/version.ts";
export type { History, StoredChange } from "./history.ts";
export {
  forgetIndex,
  type SearchHit,
  type SearchOptions,
  type SearchQuery,
  type SearchResult,
  search,
  updateIndex,
} from "./search/index.ts";
export type { Session } from "./session.ts";
export { type NewSession, type SessionSummary, Store, type StoreOptions } from "./store.ts";
