import { describeError, type ErrorCode } from "../core/errors.ts";
import { type Cached, type Contents, decodeCatalogue, encodeCatalogue, idOf } from "./catalogue-file.ts";
import { bestEffort, type Disk } from "./disk.ts";
import { Repository } from "./git/repository.ts";
import type { Session } from "./session.ts";
import { describeSession, type Facts, type Totals, totalSession } from "./session-facts.ts";
import { Stretches } from "./stretches.ts";

/** With less stale work than this, and more for a long list, doing it again next time is cheaper than saving. */
const WORTH_SAVING_MS = 3;
const SAVING_MS_PER_SESSION = 0.002;

/** What is known of one session without opening it. */
export interface CatalogueEntry extends Facts {
  id: string;
  path: string;
  /** The times of its folders, which change with every ref and HEAD. Empty when they cannot be trusted. */
  stamp: number[];
  /** Present once asked for. */
  totals?: Totals;
  /** Why it cannot be read. */
  problem?: { code: ErrorCode; message: string };
}

export interface CatalogueSource {
  folder: string;
  file: string;
  open(id: string, path: string): Session;
}

/** A cache over the repositories, checked against them on every use. */
export class Catalogue {
  /** Shared by every catalogue in the same folder. */
  readonly stretches: Stretches;
  readonly #disk: Disk;
  readonly #source: CatalogueSource;
  #contents: Contents | undefined;
  #knownTotals: Map<string, Totals> | undefined;
  #unsavedMs = 0;

  constructor(disk: Disk, source: CatalogueSource) {
    this.#disk = disk;
    this.#source = source;
    this.stretches = new Stretches(disk, source.file.slice(0, source.file.lastIndexOf("/")));
  }

  /** Every session, or those of one workspace, newest first. */
  entries({ workspace, totals = false }: { workspace?: string; totals?: boolean } = {}): CatalogueEntry[] {
    const contents = this.#load();
    this.#relist(contents);
    const current: Cached[] = [];
    const entries: CatalogueEntry[] = [];
    contents.sessions.forEach((cached) => {
      const entry = this.#current(cached, workspace, totals);
      if (entry) current.push(entry);
      else contents.listed = 0;
      if (entry && (workspace ?? entry.workspace) === entry.workspace) entries.push(entry);
    });
    contents.sessions = current;
    if (this.#unsavedMs > WORTH_SAVING_MS + current.length * SAVING_MS_PER_SESSION) this.#save();
    return entries.sort(newestFirst);
  }

  /** Every session as the last call of `entries` left it, without looking at the disk again. */
  lastSeen(): CatalogueEntry[] {
    return this.#load().sessions;
  }

  /** Takes totals that were counted elsewhere, by session id. */
  keepTotals(counted: Map<string, Totals>): void {
    const news = [...counted].filter(([id, { head }]) => this.#totals().get(id)?.head !== head);
    for (const [id, totals] of news) this.#totals().set(id, totals);
    if (news.length > 1) this.#save();
  }

  /** Drops what is cached, for when text has to leave the disk. */
  forget(): void {
    this.#contents = decodeCatalogue(undefined, this.#source.folder);
    this.#knownTotals = undefined;
    this.#disk.remove(this.#source.file);
    this.stretches.forget();
  }

  /** Follows the sessions that came and went. A new one is left to be read. */
  #relist(contents: Contents): void {
    const { folder } = this.#source;
    const [time = 0] = this.#stamp(folder, []);
    if (time !== 0 && time === contents.listed) return;
    const names = new Set(this.#disk.list(folder));
    const staying = contents.sessions.filter(({ key }) => names.delete(key));
    if (staying.length < contents.sessions.length) this.#unsavedMs = Infinity;
    for (const key of names) if (key[0] !== ".") staying.push(unread(key, `${folder}/${key}`));
    contents.sessions = staying;
    contents.listed = time;
  }

  #current(cached: Cached, workspace: string | undefined, totals: boolean): Cached | undefined {
    if (this.#timeOf(cached.path) === cached.stamp[0]) {
      // For another workspace's session it is enough to know that its config is unchanged.
      if (workspace !== undefined && cached.workspace !== workspace) return cached;
      if (totals) cached.totals = this.#totals().get(cached.id);
      if (this.#hasSameRefs(cached) && (!totals || cached.totals?.head === cached.head)) return cached;
    }
    const started = performance.now();
    const fresh = this.#read(cached, (facts) => totals && (workspace ?? facts.workspace) === facts.workspace);
    if (fresh) this.#unsavedMs += performance.now() - started;
    return fresh;
  }

  #hasSameRefs({ path, folders, stamp }: Cached): boolean {
    for (let at = 0; at < folders.length; at++) {
      if (this.#timeOf(`${path}/${folders[at]}`) !== stamp[at + 1]) return false;
    }
    return true;
  }

  #read({ id, key, path }: Cached, needsTotals: (facts: Facts) => boolean): Cached | undefined {
    const stats = this.#disk.stat(path);
    if (!stats?.isDirectory()) return undefined;
    const repository = new Repository(this.#disk, path);
    const entry = { ...unread(key, path), updatedAt: Math.floor(stats.mtimeMs) };
    try {
      const { folders } = repository.refs.layout();
      // Taken before reading, so that a change made meanwhile shows next time.
      const stamp = this.#stamp(path, folders);
      entry.workspace = repository.config.read()["coppice.workspace"] ?? "";
      const session = this.#source.open(id, path);
      Object.assign(entry, describeSession(session));
      if (needsTotals(entry)) {
        entry.totals = totalSession(session, this.stretches, this.#totals().get(id));
        this.#totals().set(id, entry.totals);
      }
      return Object.assign(entry, { folders, stamp });
    } catch (error) {
      const code = (error as { code?: string }).code === "upgrade" ? "upgrade" : "damaged";
      return { ...entry, problem: { code, message: describeError(error) } };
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

  #load(): Contents {
    try {
      this.#contents ??= decodeCatalogue(this.#disk.read(this.#source.file), this.#source.folder);
    } catch {
      this.#contents = decodeCatalogue(undefined, this.#source.folder);
    }
    return this.#contents;
  }

  #totals(): Map<string, Totals> {
    this.#knownTotals ??= this.#load().totals();
    return this.#knownTotals;
  }

  /** Newest first, which leaves next to nothing to sort when it is read. */
  #save(): void {
    const { listed, sessions } = this.#load();
    const file = encodeCatalogue({ listed, sessions: sessions.sort(newestFirst), totals: () => this.#totals() });
    bestEffort(() => this.#disk.replaceCache(this.#source.file, file));
    this.#unsavedMs = 0;
  }
}

function unread(key: string, path: string): Cached {
  const facts: Facts = { workspace: "", name: "", branch: "", head: "", tips: [], updatedAt: 0 };
  return { id: idOf(key), key, path, ...facts, folders: [], stamp: [] };
}

function newestFirst(a: CatalogueEntry, b: CatalogueEntry): number {
  return b.updatedAt - a.updatedAt || (a.id < b.id ? -1 : 1);
}
