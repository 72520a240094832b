import { bestEffort, type Disk } from "../disk.ts";
import { FILTER_BYTES, type Probe, probesFor } from "./filter.ts";
import type { NewPiece } from "./piece.ts";
import { encodeSegment, Segment, type StoredPiece } from "./segment.ts";

/** Raise it whenever the searchable text, its keys or the file's layout change. */
const VERSION = 2;
/** A segment is full at about 4 MB. */
const FULL = 4096;
const MOST_SMALL_SEGMENTS = 8;

/**
 * The index's folder. Segments appear by a rename and never change, and losing one only means indexing its sessions
 * again. So processes need no lock, and one that is killed leaves nothing wrong.
 */
export class Shelf {
  readonly #disk: Disk;
  readonly #folder: string;
  /** Also tells apart versions of the library that hash differently. */
  readonly #suffix = `.${VERSION}-${probesFor([1])[1]?.byte}`;
  readonly #segments = new Set<Segment>();
  readonly #pieces = new Map<string, StoredPiece[]>();
  #waiting: NewPiece[] = [];
  #waitingFilters = 0;
  #grew = false;

  constructor(disk: Disk, folder: string) {
    this.#disk = disk;
    this.#folder = folder;
    bestEffort(() => {
      for (const name of disk.list(folder)) if (name.endsWith(this.#suffix)) this.#open(`${folder}/${name}`);
    });
  }

  /** Whether this process has saved anything. */
  get grew(): boolean {
    return this.#grew;
  }

  /** The pieces, top first, that cover a session at these tips, or else at its latest known ones. */
  stack(session: string, tips: string): StoredPiece[] {
    const pieces = this.#pieces.get(session) ?? [];
    if (pieces.length === 1 && pieces[0]?.depth === 0) return pieces;
    const tops = pieces.toSorted(
      (a, b) => Number(b.tips === tips) - Number(a.tips === tips) || b.madeAt - a.madeAt || b.depth - a.depth,
    );
    const byPlace = new Map(pieces.map((piece) => [`${piece.depth} ${piece.tips}`, piece]));
    for (const top of tops) {
      const stack = [top];
      for (const piece of stack) {
        if (piece.depth === 0) return stack;
        const below = byPlace.get(`${piece.depth - 1} ${piece.base}`);
        if (below) stack.push(below);
      }
    }
    return [];
  }

  /** Whether what was added since the last `save` makes a whole segment. */
  get isFull(): boolean {
    return this.#waitingFilters >= FULL;
  }

  add(piece: NewPiece): void {
    this.#waiting.push(piece);
    for (const { filters } of piece.runs) this.#waitingFilters += filters.length / FILTER_BYTES;
  }

  /** Where nothing can be written, the pieces are dropped. */
  save(): void {
    const pieces = this.#waiting;
    this.#waiting = [];
    this.#waitingFilters = 0;
    if (pieces.length === 0) return;
    const path = `${this.#folder}/${Math.random().toString(36).slice(2)}${this.#suffix}`;
    bestEffort(() => {
      this.#disk.replaceCache(path, encodeSegment(pieces));
      this.#open(path);
      this.#grew = true;
    });
  }

  /** The numbers of the runs that may pass. If the segment is gone or damaged, that is all of them. */
  sift(segment: Segment, probes: Probe[]): Uint32Array {
    try {
      return segment.sift(probes);
    } catch {
      this.#discard(segment);
      return segment.allRuns();
    }
  }

  /** Merges small segments, and rewrites those that are a quarter unused. The shelf is not used afterwards. */
  compact(isUsed: (piece: StoredPiece) => boolean): void {
    const merged = this.#smallest();
    const rewritten = [...this.#segments].filter((segment) => {
      const usedRuns = segment.pieces.reduce((sum, piece) => (isUsed(piece) ? sum + piece.runCount : sum), 0);
      return merged.has(segment) || usedRuns < segment.runCount * 0.75;
    });
    for (const segment of rewritten) {
      const used = segment.pieces.filter(isUsed);
      try {
        if (used.length > 0) for (const piece of segment.extract(used)) this.add(piece);
      } catch {
        // Gone or damaged: its sessions are indexed again when next searched.
      }
      if (this.isFull) this.save();
    }
    this.save();
    for (const segment of rewritten) this.#discard(segment);
    if (this.#grew) bestEffort(() => this.#clearLeftovers());
  }

  /** Stops at one that is far larger than those before it together, so that no filter is rewritten often. */
  #smallest(): Set<Segment> {
    const small = [...this.#segments].filter((segment) => segment.filterCount < FULL / 2);
    if (small.length <= MOST_SMALL_SEGMENTS) return new Set();
    const chosen = new Set<Segment>();
    let total = 0;
    for (const segment of small.sort((a, b) => a.filterCount - b.filterCount)) {
      if (chosen.size >= 2 && segment.filterCount > 2 * total) break;
      chosen.add(segment);
      total += segment.filterCount;
    }
    return chosen;
  }

  /** Those of killed processes, and of other versions. */
  #clearLeftovers(): void {
    this.#disk.sweep(this.#folder);
    for (const name of this.#disk.list(this.#folder)) {
      if (name.includes(".") && !name.endsWith(this.#suffix)) this.#disk.remove(`${this.#folder}/${name}`);
    }
  }

  #discard(segment: Segment): void {
    this.#segments.delete(segment);
    bestEffort(() => this.#disk.remove(segment.path));
  }

  #open(path: string): void {
    try {
      const segment = new Segment(this.#disk, path);
      this.#segments.add(segment);
      for (const piece of segment.pieces) {
        if (!this.#pieces.get(piece.session)?.push(piece)) this.#pieces.set(piece.session, [piece]);
      }
    } catch {
      bestEffort(() => this.#disk.remove(path));
    }
  }
}
