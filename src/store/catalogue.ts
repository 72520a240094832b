import { describeError, type ErrorCode } from "../core/errors.ts";
import { bestEffort, type Disk } from "./disk.ts";
import { Repository } from "./git/repository.ts";
import type { Session } from "./session.ts";
import { describeSession, type Facts, type Totals, totalSession } from "./session-facts.ts";

const VERSION = 1;
/** With less stale work than this, doing it again next time is cheaper than rewriting the file. */
const WORTH_SAVING_MS = 5;

/** What is known of one session without opening it. */
export interface CatalogueEntry extends Facts {
  id: string;
  path: string;
  /** Present once asked for. */
  totals?: Totals;
  /** Why it cannot be read. */
  problem?: { code: ErrorCode; message: string };
}

interface Cached extends Omit<CatalogueEntry, "id" | "path"> {
  /** Folders under `refs`. Git changes every ref, HEAD and config by a rename, which alters its folder's time. */
  folders: string[];
  /** Empty when it cannot be trusted. */
  stamp: string;
}

export interface CatalogueSource {
  folder: string;
  file: string;
  open(id: string, path: string): Session;
}

/** A cache over the repositories, checked against them on every use. */
export class Catalogue {
  readonly #disk: Disk;
  readonly #source: CatalogueSource;
  #cache: Map<string, Cached> | undefined;
  #unsavedMs = 0;

  constructor(disk: Disk, source: CatalogueSource) {
    this.#disk = disk;
    this.#source = source;
  }

  /** Every session, or those of one workspace, newest first. */
  entries(options: { workspace?: string; totals?: boolean } = {}): CatalogueEntry[] {
    const cache = this.#load();
    const names = this.#disk.list(this.#source.folder).filter((name) => !name.startsWith("."));
    const entries: CatalogueEntry[] = [];
    for (const name of names) {
      const entry = this.#current(name, options.workspace, options.totals ?? false);
      if (entry) entries.push(entry);
    }
    if (cache.size > entries.length) {
      const present = new Set(names);
      for (const name of cache.keys()) if (!present.has(name) && cache.delete(name)) this.#unsavedMs = Infinity;
    }
    if (this.#unsavedMs > WORTH_SAVING_MS) this.#save();
    return entries.sort((a, b) => b.updatedAt - a.updatedAt || (a.id < b.id ? -1 : 1));
  }

  /** Takes totals that were counted elsewhere, for entries that it gave out. */
  keepTotals(counted: Map<CatalogueEntry, Totals>): void {
    const news = [...counted].filter(([entry, totals]) => entry.totals?.head !== totals.head);
    for (const [entry, totals] of news) entry.totals = totals;
    if (news.length > 1) this.#save();
  }

  /** Drops what is cached, for when text has to leave the disk. */
  forget(): void {
    this.#cache = new Map();
    this.#disk.remove(this.#source.file);
  }

  #current(name: string, workspace: string | undefined, totals: boolean): CatalogueEntry | undefined {
    const path = `${this.#source.folder}/${name}`;
    const id = name.replace(/\.git$/, "");
    let cached = this.#load().get(name);
    const isOutside = (): boolean => workspace !== undefined && cached?.workspace !== workspace;
    // For another workspace's session it is enough to know that its config is unchanged.
    if (cached && isOutside() && cached.stamp.startsWith(`${this.#disk.stat(path)?.mtimeMs} `)) return undefined;
    const isCurrent = cached?.stamp && cached.stamp === this.#stamp(path, cached.folders);
    if (!isCurrent || (totals && cached?.totals?.head !== cached?.head)) {
      const started = performance.now();
      cached = this.#read(
        id,
        path,
        cached?.totals,
        (facts) => totals && (workspace ?? facts.workspace) === facts.workspace,
      );
      if (!cached) return undefined;
      this.#load().set(name, cached);
      this.#unsavedMs += performance.now() - started;
    }
    return cached && !isOutside() ? Object.assign(cached, { id, path }) : undefined;
  }

  #read(
    id: string,
    path: string,
    totals: Totals | undefined,
    needsTotals: (facts: Facts) => boolean,
  ): Cached | undefined {
    const stats = this.#disk.stat(path);
    if (!stats?.isDirectory()) return undefined;
    const repository = new Repository(this.#disk, path);
    let facts: Facts = {
      workspace: "",
      name: "",
      branch: "",
      head: "",
      tips: [],
      updatedAt: Math.floor(stats.mtimeMs),
    };
    try {
      const { folders } = repository.refs.layout();
      // Taken before reading, so that a change made meanwhile shows next time.
      const stamp = this.#stamp(path, folders, true);
      facts.workspace = repository.config.read()["coppice.workspace"] ?? "";
      const session = this.#source.open(id, path);
      facts = describeSession(session);
      return { ...facts, folders, stamp, totals: needsTotals(facts) ? totalSession(session, totals) : totals };
    } catch (error) {
      const code = (error as { code?: string }).code === "upgrade" ? "upgrade" : "damaged";
      return { ...facts, folders: [], stamp: "", problem: { code, message: describeError(error) } };
    }
  }

  #stamp(path: string, folders: string[], onlyIfSettled = false): string {
    const times = [path, ...folders.map((folder) => `${path}/${folder}`)].map(
      (at) => this.#disk.stat(at)?.mtimeMs ?? 0,
    );
    // A second change within one tick of the file system's clock would leave the time as it is.
    const isRecent = (time: number): boolean => Date.now() - time < (time % 1000 === 0 ? 2100 : 20);
    return onlyIfSettled && times.some(isRecent) ? "" : times.join(" ");
  }

  #load(): Map<string, Cached> {
    if (!this.#cache) {
      try {
        const saved = JSON.parse(String(this.#disk.read(this.#source.file)));
        this.#cache = new Map(saved.version === VERSION ? saved.sessions : []);
      } catch {
        this.#cache = new Map();
      }
    }
    return this.#cache;
  }

  #save(): void {
    const sessions = Array.from(this.#load(), ([name, cached]) => [
      name,
      { ...cached, id: undefined, path: undefined },
    ]);
    bestEffort(() => this.#disk.replaceCache(this.#source.file, JSON.stringify({ version: VERSION, sessions })));
    this.#unsavedMs = 0;
  }
}
