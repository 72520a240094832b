// Takes files through detection, reading and writing. One that fails does not stop the rest.
import { stat } from "node:fs/promises";
import { CoppiceError, describeError, hasCode } from "../core/errors.ts";
import type { Entry } from "../core/message.ts";
import type { Session } from "../store/session.ts";
import type { Placement, Store } from "../store/store.ts";
import { wasDeleted } from "../store/trash.ts";
import { Conversation } from "./conversation.ts";
import { allFormats, readSessions } from "./detect.ts";
import { notASession } from "./errors.ts";
import { type Found, type Input, noneSkipped, type Skipped } from "./format.ts";
import { inputsOf } from "./inputs.ts";
import { type Source, Sources } from "./sources.ts";
import { identityOf, sessionIdOf, type Written, writeConversation } from "./write.ts";
import { ranInBackground, writeExport } from "./write-export.ts";

export interface ImportedSession {
  id: string;
  path: string;
  name: string;
  tool: string;
  workspace: string;
  status: "new" | "updated" | "unchanged";
  /** How many commits this import added. */
  added: number;
}

export interface ImportReport {
  sessions: ImportedSession[];
  skipped: Skipped;
  /** Sessions in which nothing was said. */
  empty: number;
  /** Files in a folder whose names say that they are something else. */
  ignored: string[];
  /** Sessions that were left out because they were deleted here. */
  deleted: string[];
  failures: { file: string; problem: string }[];
  cancelled: boolean;
}

export interface ImportOptions {
  /** Where a session goes, given the folder that its file names, if any. */
  place(named: string | undefined): Placement | Promise<Placement>;
  /** Also moves sessions that were imported before. */
  move?: boolean;
  /** Also imports sessions that were deleted here. */
  deleted?: boolean;
  signal?: AbortSignal;
  /** Given a new session while its messages, all but the root, are still in memory. */
  onCreated?(session: Session, written: Map<string, Entry>): Promise<void>;
  onProgress?(progress: { done: number; total: number; sessions: number }): void;
}

export async function importSources(store: Store, sources: Source[], options: ImportOptions): Promise<ImportReport> {
  return new Importer(store, options).run(sources);
}

class Importer {
  readonly #store: Store;
  readonly #options: ImportOptions;
  readonly #formats = allFormats();
  readonly #sources = new Sources((path, error) => this.#fail(path, error));
  /** Files with a fork whose parent may yet come. They are read again at the end. */
  readonly #waiting = new Set<Source>();
  #rereading = false;
  #done = 0;
  readonly #sessions = new Map<string, ImportedSession>();
  readonly #deleted = new Set<string>();
  readonly #failures = new Map<string, ImportReport["failures"][number]>();
  readonly #skipped = noneSkipped();
  #empty = 0;

  constructor(store: Store, options: ImportOptions) {
    this.#store = store;
    this.#options = options;
  }

  async run(given: Source[]): Promise<ImportReport> {
    for (const source of given) await this.#sources.add(source);
    await this.#importAll(this.#sources.files);
    this.#rereading = true;
    await this.#importAll(this.#waiting);
    return {
      sessions: [...this.#sessions.values()],
      skipped: this.#skipped,
      empty: this.#empty,
      ignored: this.#sources.ignored,
      deleted: [...this.#deleted],
      failures: [...this.#failures.values()],
      cancelled: this.#options.signal?.aborted ?? false,
    };
  }

  async #importAll(sources: Iterable<Source>): Promise<void> {
    for (const source of sources) {
      if (this.#options.signal?.aborted) return;
      await this.#importFile(source).catch((error) => this.#fail(source.name ?? source.path, error));
      this.#done++;
    }
  }

  #fail(file: string, error: unknown): void {
    // Every further file would fail in the same way.
    if (hasCode(error, "ENOSPC", "EDQUOT", "EROFS")) throw error;
    if (hasCode(error, "cancelled")) return;
    const problem = hasCode(error, "ENOENT") ? "There is no such file. Check the path." : describeError(error);
    this.#failures.set(`${file}\0${problem}`, { file, problem });
  }

  async #importFile(source: Source): Promise<void> {
    const file = await stat(source.path);
    if (!file.isFile()) throw notASession();
    if (file.size === 0 && !source.found) throw new CoppiceError("not-found", "It is empty, so it is not a session");
    if (file.size === 0) return void this.#empty++;
    let recognised = false;
    for await (const input of inputsOf(source.path, source.name ?? source.path)) {
      if (this.#options.signal?.aborted) return;
      try {
        await this.#importInput(input, source);
      } catch (error) {
        // An archive also holds the account's details, and more.
        if (hasCode(error, "not-found")) continue;
        this.#fail(input.name, error);
      }
      recognised = true;
    }
    if (!recognised) throw notASession();
  }

  async #importInput(input: Input, source: Source): Promise<void> {
    const skipped = noneSkipped();
    for await (const found of readSessions(input, this.#formats, skipped)) {
      if (this.#awaitsParent(found)) this.#waiting.add(source);
      else await this.#write(found, input).catch((error) => this.#fail(input.name, error));
      for (const path of found instanceof Conversation ? found.related : [])
        await this.#sources.add({ path, found: true });
      this.#options.onProgress?.({
        done: this.#done,
        total: this.#sources.files.length,
        sessions: this.#sessions.size,
      });
      if (this.#options.signal?.aborted) return;
    }
    if (this.#rereading) return;
    this.#skipped.unknown += skipped.unknown;
    this.#skipped.damaged += skipped.damaged;
  }

  #awaitsParent(found: Found): boolean {
    if (this.#rereading || !(found instanceof Conversation) || !found.forkOf) return false;
    return !this.#store.has(sessionIdOf(found.tool, found.forkOf));
  }

  async #write(found: Found, input: Input): Promise<void> {
    const store = this.#store;
    const foreign = found instanceof Conversation;
    if (foreign && found.nodes.every(({ message }) => message.kind === "event")) return void this.#empty++;
    const id = foreign ? sessionIdOf(found.tool, identityOf(found)) : found.id;
    if (!this.#options.deleted && !store.has(id) && wasDeleted(store, id)) return void this.#deleted.add(id);

    const background = foreign ? found.subtaskOf !== undefined : ranInBackground(found);
    const named = foreign && /^[^\0-\x1f]+$/.test(found.workspace ?? "") ? found.workspace : undefined;
    const placement = { ...(await this.#options.place(named)), background };
    const written = foreign
      ? writeConversation(store, found, { placement, time: input.modified, skipped: this.#skipped })
      : writeExport(store, found, placement);
    if (this.#options.move && written.session.workspace !== placement.workspace) store.place(id, placement);
    this.#note(written, foreign ? found.tool : "coppice");
    if (written.whole) await this.#options.onCreated?.(written.session, written.whole);
  }

  /** Several files can add to one session. */
  #note({ session, created, added: more }: Written, tool: string): void {
    const { id, path, workspace } = session;
    const earlier = this.#sessions.get(id);
    const added = more + (earlier?.added ?? 0);
    const status = created || earlier?.status === "new" ? "new" : added > 0 ? "updated" : "unchanged";
    this.#sessions.set(id, { id, path, name: session.name(), tool, workspace, status, added });
  }
}
