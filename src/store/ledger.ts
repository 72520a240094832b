// What every request used, kept as rows of numbers so that summing a whole store reads no commit.
import { crc32 } from "node:zlib";
import type { Entry } from "../core/message.ts";
import { bestEffort, PRIVATE_FILE } from "./disk.ts";
import { CHECKSUM_BYTES, isIntact, sealOf } from "./search/checksum.ts";
import type { Store } from "./store.ts";

/** A row's columns. `KEY` is the same for every copy of a request, and a figure that was not reported is NaN. */
export const KEY = 0;
export const TIME = 1;
export const MODEL = 2;
export const INPUT = 3;
export const CACHED = 4;
export const OUTPUT = 5;
export const COST = 6;
export const ROW = 7;

/** The file is the length of its directory, the directory, the rows and a checksum, each in whole cells. */
const CELL = Float64Array.BYTES_PER_ELEMENT;
/** Saving is put off while doing the work again is quicker. */
const CELLS_SAVED_PER_MS = 50_000;

type Directory = [models: (string | null)[], ids: string[], tips: string[], cells: number[]];

/** A cache. A session's rows are given only for the tips that they were made from. */
export class Ledger {
  /** By the number in a row. */
  readonly models: (string | null)[] = [];
  readonly #store: Store;
  readonly #file: string;
  readonly #sessions = new Map<string, { tips: string; rows: Float64Array }>();
  #cells = 0;
  #unsavedMs = 0;

  constructor(store: Store) {
    this.#store = store;
    this.#file = `${store.cacheFolder}/ledger-1`;
    bestEffort(() => this.#load());
  }

  /** The requests that a session's tips lead to. Unless they are known, `read` is asked for all its messages. */
  rows(id: string, head: string, others: string[], read: () => Iterable<Entry>): Float64Array {
    const tips = others.length === 0 ? head : [head, ...others].sort().join(" ");
    const known = this.#sessions.get(id);
    if (known?.tips === tips) return known.rows;
    const started = performance.now();
    const cells: number[] = [];
    for (const entry of read()) cells.push(...this.#rowOf(entry));
    const rows = new Float64Array(cells);
    this.#sessions.set(id, { tips, rows });
    this.#unsavedMs += performance.now() - started;
    return rows;
  }

  /** Leaves out the sessions that no longer exist. */
  save(): void {
    if (this.#unsavedMs <= this.#cells / CELLS_SAVED_PER_MS) return;
    const kept = [...this.#sessions].filter(([id]) => this.#store.has(id));
    const directory: Directory = [
      this.models,
      kept.map(([id]) => id),
      kept.map(([, { tips }]) => tips),
      kept.map(([, { rows }]) => rows.length),
    ];
    const json = Buffer.from(JSON.stringify(directory));
    const parts = [
      new Uint8Array(Float64Array.of(json.length).buffer),
      json,
      Buffer.alloc((CELL - (json.length % CELL)) % CELL),
      ...kept.map(([, { rows }]) => new Uint8Array(rows.buffer, rows.byteOffset, rows.byteLength)),
      Buffer.alloc(CELL - CHECKSUM_BYTES),
    ].filter((part) => part.length > 0);
    bestEffort(() => this.#write([...parts, sealOf(parts)]));
    this.#unsavedMs = 0;
  }

  /** A part at a time, since joining them would double the memory that they take. */
  #write(parts: Uint8Array[]): void {
    const { disk, cacheFolder } = this.#store;
    disk.withTemporary(cacheFolder, (temporary) => {
      const file = disk.inFolder(cacheFolder, () => disk.fs.openSync(temporary, "wx", PRIVATE_FILE));
      try {
        for (const part of parts) disk.fs.writeFileSync(file, part);
      } finally {
        disk.fs.closeSync(file);
      }
      disk.fs.renameSync(temporary, this.#file);
    });
  }

  #load(): void {
    const { disk } = this.#store;
    const size = disk.stat(this.#file)?.size;
    // Unlike a whole file, a range is read into memory of its own, so the cells are aligned.
    const file = size ? disk.readRange(this.#file, 0, size) : undefined;
    if (!file || !isIntact(file)) return;
    const cells = new Float64Array(file.buffer, 0, file.length / CELL);
    const end = CELL + (cells[0] ?? 0);
    const [models, ids, tips, lengths] = JSON.parse(file.toString("utf8", CELL, end)) as Directory;
    this.models.push(...models);
    this.#cells = cells.length;
    let at = Math.ceil(end / CELL);
    ids.forEach((id, number) => {
      const from = at;
      at += lengths[number] ?? 0;
      this.#sessions.set(id, { tips: tips[number] ?? "", rows: cells.subarray(from, at) });
    });
  }

  /** Every reply took a request. A summary is known to have only if it says what it used. */
  #rowOf({ commit, message }: Entry): number[] {
    if (message.kind !== "assistant" && message.kind !== "checkpoint" && message.kind !== "merge") return [];
    const { usage, cost, time, source } = message;
    if (message.kind !== "assistant" && !usage && cost === undefined) return [];
    const figures = [usage?.input, usage?.cached, usage?.output, cost].map((figure) => figure ?? NaN);
    // Another tool's fork can repeat messages under their ids, which become other commits here. An id alone is too
    // short or too common to tell them by.
    const hash = crc32(source ? `${source} ${figures} ${message.text.slice(0, 200)}` : commit);
    const model = ("model" in message && message.model) || null;
    if (!this.models.includes(model)) this.models.push(model);
    return [hash * 2 ** 21 + (time % 2 ** 21), time, this.models.indexOf(model), ...figures];
  }
}
