import { damaged, sha1 } from "./object.ts";

const SIGNATURE = Buffer.from("ff744f6300000002", "hex");
const FAN_OUT = SIGNATURE.length;
const OIDS = FAN_OUT + 256 * 4;

export interface IndexRow {
  oid: string;
  offset: number;
  crc: number;
}

/** A version 2 `.idx` file, searched in place. */
export class PackIndex {
  readonly count: number;
  readonly #data: Buffer;

  constructor(data: Buffer, path: string) {
    this.#data = data;
    this.count = data.length > OIDS ? data.readUInt32BE(OIDS - 4) : 0;
    if (!data.subarray(0, FAN_OUT).equals(SIGNATURE) || data.length < OIDS + this.count * 28 + 40) {
      throw damaged(`The pack index ${path} is unreadable`);
    }
  }

  offsetOf(oid: string): number | undefined {
    const start = Number.parseInt(oid.slice(0, 8), 16);
    for (let row = this.#firstRowFrom(start); row < this.count && this.#start(row) === start; row++) {
      if (this.#oid(row) === oid) return this.#offset(row);
    }
    return undefined;
  }

  oids(prefix = ""): string[] {
    const bound = (digit: string): number => Number.parseInt(prefix.slice(0, 8).padEnd(8, digit), 16);
    const first = this.#firstRowFrom(bound("0"));
    return Array.from({ length: this.#firstRowFrom(bound("f") + 1) - first }, (_, n) => this.#oid(first + n)).filter(
      (oid) => oid.startsWith(prefix),
    );
  }

  /** In the order of the pack. */
  rows(): IndexRow[] {
    return Array.from({ length: this.count }, (_, row) => ({
      oid: this.#oid(row),
      offset: this.#offset(row),
      crc: this.#data.readUInt32BE(OIDS + this.count * 20 + row * 4),
    })).sort((a, b) => a.offset - b.offset);
  }

  #firstRowFrom(start: number): number {
    let low = 0;
    let high = this.count;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#start(middle) < start) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #start(row: number): number {
    return this.#data.readUInt32BE(OIDS + row * 20);
  }

  #oid(row: number): string {
    return this.#data.toString("hex", OIDS + row * 20, OIDS + row * 20 + 20);
  }

  #offset(row: number): number {
    const offset = this.#data.readInt32BE(OIDS + this.count * 24 + row * 4);
    return offset >= 0
      ? offset
      : Number(this.#data.readBigUInt64BE(OIDS + this.count * 28 + (offset & 0x7fffffff) * 8));
  }
}

/** For a pack under 2 GiB, as all of ours are. */
export function encodePackIndex(rows: IndexRow[], packChecksum: string): Buffer {
  const sorted = rows.toSorted((a, b) => (a.oid < b.oid ? -1 : 1));
  const data = Buffer.alloc(OIDS + rows.length * 28 + 40);
  SIGNATURE.copy(data);
  sorted.forEach(({ oid, offset, crc }, row) => {
    data.write(oid, OIDS + row * 20, "hex");
    data.writeUInt32BE(crc, OIDS + rows.length * 20 + row * 4);
    data.writeUInt32BE(offset, OIDS + rows.length * 24 + row * 4);
  });
  for (let byte = 0, row = 0; byte < 256; byte++) {
    while (row < rows.length && data[OIDS + row * 20] === byte) row++;
    data.writeUInt32BE(row, FAN_OUT + byte * 4);
  }
  data.write(packChecksum, data.length - 40, "hex");
  data.write(sha1(data.subarray(0, -20)), data.length - 20, "hex");
  return data;
}
