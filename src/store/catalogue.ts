import { crc32 } from "node:zlib";
import { describeError, type ErrorCode } from "../core/errors.ts";
import { bestEffort, type Disk } from "./disk.ts";
import { Repository } from "./git/repository.ts";
import type { Session } from "./session.ts";
import { describeSession, type Facts, type Totals, totalSession } from "./session-facts.ts";

const VERSION = 2;
/** With less stale work than this, and more for a long list, doing it again next time is cheaper than saving. */
const WORTH_SAVING_MS = 3;
const SAVING_MS_PER_SESSION = 0.002;

/** What is known of one session without opening it. */
export interface CatalogueEntry extends Facts {
  id: string;
  path: string;
  /** Present once asked for. */
  totals?: Totals;
  /** Why it cannot be read. */
  problem?: { code: ErrorCode; message: string };
}

interface Cached extends CatalogueEntry {
  /** Folders under `refs`. Git changes every ref, HEAD and config by a rename, which alters its folder's time. */
  folders: string[];
  /** The times of the repository's own folder and of those. Empty when they cannot be trusted. */
  stamp: number[];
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
  entries({ workspace, totals = false }: { workspace?: string; totals?: boolean } = {}): CatalogueEntry[] {
    const cache = this.#load();
    const names = this.#disk.list(this.#source.folder);
    const entries: CatalogueEntry[] = [];
    let present = 0;
    names.forEach((name) => {
      const entry = name[0] === "." ? undefined : this.#current(cache, name, workspace, totals);
      if (entry) present++;
      if (entry && (workspace ?? entry.workspace) === entry.workspace) entries.push(entry);
    });
    if (cache.size > present) {
      const known = new Set(names);
      for (const name of cache.keys()) if (!known.has(name) && cache.delete(name)) this.#unsavedMs = Infinity;
    }
    if (this.#unsavedMs > WORTH_SAVING_MS + cache.size * SAVING_MS_PER_SESSION) this.#save();
    return entries.sort(newestFirst);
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

  #current(cache: Map<string, Cached>, name: string, workspace?: string, totals?: boolean): Cached | undefined {
    const path = `${this.#source.folder}/${name}`;
    const cached = cache.get(name);
    if (cached && this.#timeOf(path) === cached.stamp[0]) {
      // For another workspace's session it is enough to know that its config is unchanged.
      if (workspace !== undefined && cached.workspace !== workspace) return cached;
      cached.path = path;
      if (this.#hasSameRefs(cached) && (!totals || cached.totals?.head === cached.head)) return cached;
    }
    const started = performance.now();
    const needsTotals = (facts: Facts): boolean => !!totals && (workspace ?? facts.workspace) === facts.workspace;
    const fresh = this.#read(name.replace(/\.git$/, ""), path, cached?.totals, needsTotals);
    if (!fresh) return undefined;
    cache.set(name, fresh);
    this.#unsavedMs += performance.now() - started;
    return fresh;
  }

  #hasSameRefs({ path, folders, stamp }: Cached): boolean {
    for (let at = 0; at < folders.length; at++) {
      if (this.#timeOf(`${path}/${folders[at]}`) !== stamp[at + 1]) return false;
    }
    return true;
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
      const stamp = this.#stamp(path, folders);
      facts.workspace = repository.config.read()["coppice.workspace"] ?? "";
      const session = this.#source.open(id, path);
      facts = describeSession(session);
      return {
        id,
        path,
        ...facts,
        folders,
        stamp,
        totals: needsTotals(facts) ? totalSession(session, totals) : totals,
      };
    } catch (error) {
      const code = (error as { code?: string }).code === "upgrade" ? "upgrade" : "damaged";
      return { id, path, ...facts, folders: [], stamp: [], problem: { code, message: describeError(error) } };
    }
  }

  #stamp(path: string, folders: string[]): number[] {
    const times = [path, ...folders.map((folder) => `${path}/${folder}`)].map((at) => this.#timeOf(at));
    // A second change within one tick of the file system's clock would leave the time as it is.
    const isRecent = (time: number): boolean => Date.now() - time < (time % 1000 === 0 ? 2100 : 20);
    return times.some(isRecent) ? [] : times;
  }

  #timeOf(path: string): number {
    return this.#disk.stat(path)?.mtimeMs ?? 0;
  }

  #load(): Map<string, Cached> {
    if (!this.#cache) {
      try {
        const file = this.#disk.read(this.#source.file) ?? Buffer.alloc(0);
        const sessions = file.subarray(file.indexOf("\n") + 1, -1);
        const isIntact = file.toString("latin1", 0, file.indexOf("\n") + 1) === heading(sessions);
        this.#cache = new Map(isIntact ? JSON.parse(sessions.toString("latin1")) : []);
      } catch {
        this.#cache = new Map();
      }
    }
    return this.#cache;
  }

  /** In ASCII, which is the quickest to read back. */
  #save(): void {
    const sessions = Array.from(this.#load(), ([name, cached]) => [name, { ...cached, path: "" }] as const);
    const json = JSON.stringify(sessions).replace(
      /[^\0-\x7f]/g,
      (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
    bestEffort(() => this.#disk.replaceCache(this.#source.file, `${heading(json)}${json}}`));
    this.#unsavedMs = 0;
  }
}

/** The file is not synced, so it carries a checksum. */
function heading(sessions: Buffer | string): string {
  return `{"version":${VERSION},"crc":${crc32(sessions)},"sessions":\n`;
}

function newestFirst(a: CatalogueEntry, b: CatalogueEntry): number {
  return b.updatedAt - a.updatedAt || (a.id < b.id ? -1 : 1);
}
