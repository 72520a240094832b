import type { Disk } from "../disk.ts";
import { CHECKSUM_BYTES, isIntact, seal } from "./checksum.ts";
import { FILTER_BYTES, type Probe } from "./filter.ts";
import type { Coverage, FilteredRun, NewPiece, Run } from "./piece.ts";

/** A run's record: tip, count, oldest, newest, and the numbers of its first filter and of its filters. */
const [COUNT, OLDEST, NEWEST, FIRST, WIDTH, RECORD] = [20, 24, 32, 40, 44, 48];
/** The lengths of the directory and of the records, and the number of filters. */
const PREFIX = 12;
const ENOUGH_TO_JUDGE = 16;

type Listed = [session: string, tips: string, depth: number, base: string, origins: number, at: number, runs: number];

export interface StoredPiece extends Coverage {
  segment: Segment;
  firstRun: number;
  runCount: number;
}

/**
 * One immutable file of the index: a header, then the filters turned sideways, so that row `n` holds byte `n` of
 * each. A search reads a few rows instead of every filter. The header and each row end in a checksum.
 */
export function encodeSegment(pieces: NewPiece[]): Buffer {
  const runs = pieces.flatMap((piece) => piece.runs);
  const listed = pieces.map((p): Listed => [p.session, p.tips, p.depth, p.base, p.origins, p.madeAt, p.runs.length]);
  const directory = Buffer.from(JSON.stringify(listed));
  const filterCount = runs.reduce((sum, run) => sum + run.filters.length / FILTER_BYTES, 0);
  const rowsAt = PREFIX + directory.length + runs.length * RECORD + CHECKSUM_BYTES;
  const rowLength = filterCount + CHECKSUM_BYTES;
  const file = Buffer.alloc(rowsAt + FILTER_BYTES * rowLength);
  for (const [at, value] of [directory.length, runs.length * RECORD, filterCount].entries())
    file.writeUInt32LE(value, at * 4);
  directory.copy(file, PREFIX);
  let column = 0;
  for (const [number, { tip, count, oldest, newest, filters }] of runs.entries()) {
    const record = file.subarray(PREFIX + directory.length + number * RECORD);
    record.write(tip, "hex");
    record.writeUInt32LE(count, COUNT);
    record.writeDoubleLE(oldest, OLDEST);
    record.writeDoubleLE(newest, NEWEST);
    record.writeUInt32LE(column, FIRST);
    record.writeUInt32LE(filters.length / FILTER_BYTES, WIDTH);
    for (let from = 0; from < filters.length; column++) {
      for (let to = rowsAt + column; to < file.length; to += rowLength) file[to] = filters[from++] ?? 0;
    }
  }
  seal(file.subarray(0, rowsAt));
  for (let at = rowsAt; at < file.length; at += rowLength) seal(file.subarray(at, at + rowLength));
  return file;
}

/** Every read throws if the file is gone or damaged. */
export class Segment {
  readonly path: string;
  readonly pieces: StoredPiece[];
  readonly runCount: number;
  readonly filterCount: number;
  readonly #disk: Disk;
  readonly #records: DataView;
  readonly #rowsAt: number;

  constructor(disk: Disk, path: string) {
    this.#disk = disk;
    this.path = path;
    const prefix = disk.readRange(path, 0, PREFIX);
    const recordsAt = PREFIX + prefix.readUInt32LE(0);
    this.runCount = prefix.readUInt32LE(4) / RECORD;
    this.filterCount = prefix.readUInt32LE(8);
    this.#rowsAt = recordsAt + this.runCount * RECORD + CHECKSUM_BYTES;
    if (disk.stat(path)?.size !== this.#rowAt(FILTER_BYTES)) throw new Error(`${path} has the wrong size`);
    const header = this.#checked(disk.readRange(path, 0, this.#rowsAt));
    this.#records = new DataView(header.buffer, header.byteOffset + recordsAt);
    let runs = 0;
    this.pieces = (JSON.parse(header.toString("utf8", PREFIX, recordsAt)) as Listed[]).map((row) => {
      const firstRun = runs;
      runs += row[6];
      const { 0: session, 1: tips, 2: depth, 3: base, 4: origins, 5: madeAt, 6: runCount } = row;
      return { session, tips, depth, base, origins, madeAt, segment: this, firstRun, runCount };
    });
  }

  allRuns(): Uint32Array {
    const runs = new Uint32Array(this.runCount);
    for (let run = 0; run < runs.length; run++) runs[run] = run;
    return runs;
  }

  run(number: number): Run {
    const records = this.#records;
    const at = number * RECORD;
    return {
      tip: Buffer.from(records.buffer, records.byteOffset + at, COUNT).toString("hex"),
      count: records.getUint32(at + COUNT, true),
      oldest: records.getFloat64(at + OLDEST, true),
      newest: records.getFloat64(at + NEWEST, true),
    };
  }

  /** The numbers of the runs that pass every probe. A probe that proves weak is moved to the end, for the next call. */
  sift(probes: Probe[]): Uint32Array {
    const { fs } = this.#disk;
    const row = Buffer.allocUnsafeSlow(this.filterCount + CHECKSUM_BYTES);
    const file = fs.openSync(this.path, "r");
    try {
      let left = this.allRuns();
      for (const probe of [...probes]) {
        if (left.length === 0) break;
        const length = fs.readSync(file, row, 0, row.length, this.#rowAt(probe.byte));
        const before = left.length;
        left = passing(left, this.#records, this.#checked(row.subarray(0, length)), probe);
        if (before >= ENOUGH_TO_JUDGE && left.length > before / 2)
          probes.push(...probes.splice(probes.indexOf(probe), 1));
      }
      return left;
    } finally {
      fs.closeSync(file);
    }
  }

  /** Some of its pieces in full, for writing them to another segment. */
  extract(pieces: StoredPiece[]): NewPiece[] {
    const rowLength = this.filterCount + CHECKSUM_BYTES;
    const rows = this.#disk.readRange(this.path, this.#rowsAt, FILTER_BYTES * rowLength);
    for (let row = 0; row < FILTER_BYTES; row++) this.#checked(rows.subarray(row * rowLength, (row + 1) * rowLength));
    const filtered = (number: number): FilteredRun => {
      const filters = new Uint8Array(this.#records.getUint32(number * RECORD + WIDTH, true) * FILTER_BYTES);
      for (let to = 0, column = this.#records.getUint32(number * RECORD + FIRST, true); to < filters.length; column++) {
        for (let from = column; from < rows.length; from += rowLength) filters[to++] = rows[from] ?? 0;
      }
      return { ...this.run(number), filters };
    };
    return pieces.map((piece) => ({
      ...piece,
      runs: Array.from({ length: piece.runCount }, (_, at) => filtered(piece.firstRun + at)),
    }));
  }

  #rowAt(row: number): number {
    return this.#rowsAt + row * (this.filterCount + CHECKSUM_BYTES);
  }

  #checked(block: Buffer): Buffer {
    if (!isIntact(block)) throw new Error(`${this.path} is damaged`);
    return block;
  }
}

/** Reuses the memory of `runs`. */
function passing(runs: Uint32Array, records: DataView, row: Buffer, { key, mask }: Probe): Uint32Array {
  let passed = 0;
  for (let at = 0, count = runs.length; at < count; at++) {
    const run = runs[at] as number;
    const filter =
      records.getUint32(run * RECORD + FIRST, true) + (key % records.getUint32(run * RECORD + WIDTH, true));
    if ((row[filter] as number) & mask) runs[passed++] = run;
  }
  return runs.subarray(0, passed);
}
