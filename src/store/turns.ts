import { uptime } from "node:os";
import { bestEffort, type Disk } from "./disk.ts";
import { sha1 } from "./git/object.ts";
import { isRunning, randomHex } from "./processes.ts";

const CLAIM = /^(.+)~(\w+)~([0-9a-f]{40})~(\d+)~\w+$/;

interface Claim {
  path: string;
  session: string;
  branchKey: string;
  /** The commit at which the turn began. */
  base: string;
}

/**
 * Which branches have a turn under way. A claim is an empty file whose name says everything, so it appears whole.
 * Claims only keep turns apart; it is the ref's compare-and-swap that keeps messages safe.
 */
export class Turns {
  readonly #disk: Disk;
  readonly #folder: string;

  constructor(disk: Disk, folder: string) {
    this.#disk = disk;
    this.#folder = folder;
  }

  /** Returns the release, or undefined if another turn has the branch. Two at once may both lose, never both win. */
  claim(session: string, branch: string, base: string): (() => void) | undefined {
    const path = `${this.#folder}/${session}~${keyOf(branch)}~${base}~${process.pid}~${randomHex(8)}`;
    const release = (): void => bestEffort(() => this.#disk.remove(path));
    this.#disk.create(path, "", false);
    if (this.#on(session, branch).every((claim) => claim.path === path)) return release;
    release();
    return undefined;
  }

  /** Where the turn that is under way on this branch began. */
  base(session: string, branch: string): string | undefined {
    return this.#on(session, branch)[0]?.base;
  }

  busySessions(): Set<string> {
    return new Set(this.#live().map((claim) => claim.session));
  }

  #on(session: string, branch: string): Claim[] {
    return this.#live().filter((claim) => claim.session === session && claim.branchKey === keyOf(branch));
  }

  #live(): Claim[] {
    return this.#disk.list(this.#folder).flatMap((name) => {
      const [, session, branchKey = "", base = "", pid] = CLAIM.exec(name) ?? [];
      if (!session) return [];
      const path = `${this.#folder}/${name}`;
      // After a restart the id may belong to another process.
      const sinceBoot = (this.#disk.stat(path)?.mtimeMs ?? 0) > Date.now() - uptime() * 1000;
      if (sinceBoot && isRunning(Number(pid))) return [{ path, session, branchKey, base }];
      bestEffort(() => this.#disk.remove(path));
      return [];
    });
  }
}

function keyOf(branch: string): string {
  return sha1(branch).slice(0, 12);
}
