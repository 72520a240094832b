// Takes files through detection, reading and writing. One that fails does not stop the rest.
import { realpath, stat } from "node:fs/promises";
import { basename, dirname, sep } from "node:path";
import { CoppiceError, describeError, hasCode } from "../core/errors.ts";
import type { Placement, Store } from "../store/store.ts";
import type { Conversation } from "./conversation.ts";
import { allFormats, notASession, readConversations } from "./detect.ts";
import { filesUnder } from "./folders.ts";
import { type Input, noneSkipped, type Skipped } from "./format.ts";
import { inputsOf, SESSION_FILE } from "./inputs.ts";
import { isCompanion } from "./usual-places.ts";
import { identityOf, sessionIdOf, writeConversation } from "./write.ts";

export interface Source {
  path: string;
  /** How to call it in a message, if not by its path. */
  name?: string;
  /** Found by looking, not named by the user: it may well be empty, or something else that the tool keeps. */
  found?: boolean;
}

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
  /** Sessions that were left alone because they are in the trash. */
  trashed: string[];
  failures: { file: string; problem: string }[];
  cancelled: boolean;
}

export interface ImportOptions {
  /** Where a session goes, given the folder that its file names, if any. */
  place(named: string | undefined): Placement | Promise<Placement>;
  /** Also moves sessions that were imported before. */
  move?: boolean;
  signal?: AbortSignal;
  onProgress?(progress: { done: number; total: number; sessions: number }): void;
}

export async function importSources(store: Store, sources: Source[], options: ImportOptions): Promise<ImportReport> {
  return new Importer(store, options).run(sources);
}

const CHATGPT_LIST = /^conversations(-\d+)?\.json$/;

class Importer {
  readonly #store: Store;
  readonly #options: ImportOptions;
  readonly #formats = allFormats();
  readonly #sessions = new Map<string, ImportedSession>();
  readonly #queue: Source[] = [];
  readonly #queued = new Set<string>();
  /** Forks whose parent may yet come. They are read again at the end. */
  readonly #waiting = new Set<Source>();
  readonly #report: ImportReport = {
    sessions: [],
    skipped: noneSkipped(),
    empty: 0,
    ignored: [],
    trashed: [],
    failures: [],
    cancelled: false,
  };

  constructor(store: Store, options: ImportOptions) {
    this.#store = store;
    this.#options = options;
  }

  async run(sources: Source[]): Promise<ImportReport> {
    for (const source of sources) await this.#attempt(source.name ?? source.path, () => this.#expand(source));
    // The queue grows as files point at those of their subagents.
    for (const [index, source] of this.#queue.entries()) {
      await this.#attempt(source.name ?? source.path, () => this.#importFile(source, index));
    }
    for (const source of this.#waiting) await this.#attempt(source.name ?? source.path, () => this.#importFile(source));
    return { ...this.#report, sessions: [...this.#sessions.values()] };
  }

  async #attempt(file: string, work: () => Promise<void>): Promise<void> {
    if (this.#stopped()) return;
    try {
      await work();
    } catch (error) {
      // Every further file would fail in the same way.
      if (hasCode(error, "ENOSPC", "EDQUOT", "EROFS")) throw error;
      this.#fail(file, error);
    }
  }

  #fail(file: string, error: unknown): void {
    const problem = hasCode(error, "ENOENT") ? "There is no such file. Check the path." : describeError(error);
    const last = this.#report.failures.at(-1);
    if (last?.file !== file || last.problem !== problem) this.#report.failures.push({ file, problem });
  }

  #stopped(): boolean {
    this.#report.cancelled = this.#options.signal?.aborted ?? false;
    return this.#report.cancelled;
  }

  async #expand(source: Source): Promise<void> {
    if (!(await stat(source.path)).isDirectory()) return this.#enqueue(source);
    const files = await filesUnder(source.path, { onError: (folder, error) => this.#fail(folder, error) });
    const exports = files.filter((file) => CHATGPT_LIST.test(basename(file))).map(dirname);
    const unpacked = exports.filter(
      (folder) => files.includes(`${folder}${sep}chat.html`) || files.includes(`${folder}${sep}user.json`),
    );
    let candidates = 0;
    for (const path of files) {
      const besideExport =
        unpacked.some((folder) => path.startsWith(folder + sep)) && !CHATGPT_LIST.test(basename(path));
      if (besideExport || isCompanion(path)) continue;
      if (!SESSION_FILE.test(path)) this.#report.ignored.push(path);
      else await this.#attempt(path, () => this.#enqueue({ path, found: true }));
      if (SESSION_FILE.test(path)) candidates++;
    }
    if (candidates > 0) return;
    throw new CoppiceError("not-found", "The folder holds no .json, .jsonl, .zst or .zip files", {
      hint: "Name a file to have it read whatever it is called.",
    });
  }

  async #enqueue(source: Source): Promise<void> {
    const real = await realpath(source.path);
    if (this.#queued.has(real)) return;
    this.#queued.add(real);
    this.#queue.push(source);
  }

  /** `index` is its place in the queue, and absent when it is read again. */
  async #importFile(source: Source, index?: number): Promise<void> {
    const found = await stat(source.path);
    if (!found.isFile()) throw notASession();
    if (found.size === 0 && !source.found) throw new CoppiceError("not-found", "It is empty, so it is not a session");
    if (found.size === 0) return void this.#report.empty++;
    let recognised = false;
    for await (const input of inputsOf(source.path, source.name ?? source.path)) {
      const skipped = noneSkipped();
      let read = false;
      try {
        for await (const conversation of readConversations(input, this.#formats, skipped)) {
          read = true;
          if (index !== undefined && this.#awaitsParent(conversation)) this.#waiting.add(source);
          else await this.#attempt(input.name, () => this.#write(conversation, input, skipped));
          const related = conversation.related.map((path) => ({ path, found: true }));
          for (const each of related) await this.#attempt(each.path, () => this.#enqueue(each));
          const total = this.#queue.length;
          this.#options.onProgress?.({ done: index ?? total, total, sessions: this.#sessions.size });
          if (this.#stopped()) return;
        }
      } catch (error) {
        if (hasCode(error, "ENOSPC", "EDQUOT", "EROFS")) throw error;
        // An export also holds the account's details, and more.
        if (input.archived && hasCode(error, "not-found")) continue;
        this.#fail(input.name, error);
      }
      recognised = true;
      if (read && index !== undefined) this.#count(skipped);
    }
    if (!recognised) throw notASession();
  }

  #count(skipped: Skipped): void {
    for (const key of ["unknown", "damaged", "oversized"] as const) this.#report.skipped[key] += skipped[key];
  }

  #awaitsParent({ tool, forkOf }: Conversation): boolean {
    return forkOf !== undefined && !this.#store.has(sessionIdOf(tool, forkOf));
  }

  async #write(conversation: Conversation, input: Input, skipped: Skipped): Promise<void> {
    const { tool, nodes, subtaskOf } = conversation;
    if (!nodes.some(({ message }) => message.kind !== "event")) return void this.#report.empty++;
    const id = sessionIdOf(tool, identityOf(conversation));
    const placement = { ...(await this.#options.place(conversation.workspace)), background: subtaskOf !== undefined };
    const { session, created, added } = writeConversation(this.#store, conversation, {
      placement,
      time: input.modified,
      skipped,
    });
    if (this.#options.move && session.workspace !== placement.workspace) this.#store.place(id, placement);
    const earlier = this.#sessions.get(id);
    const total = added + (earlier?.added ?? 0);
    const status = created || earlier?.status === "new" ? "new" : total > 0 ? "updated" : "unchanged";
    const { path, workspace } = session;
    this.#sessions.set(id, { id, path, name: session.name(), tool, workspace, status, added: total });
  }
}
