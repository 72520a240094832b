import { endianness } from "node:os";
import { BloomFilter } from "bloomfilter";

export const FILTER_BYTES = 1024;
const HASHES = 4;
/** At most two in a hundred absent keys then seem present. */
const KEYS_PER_FILTER = 950;

/** One bit that must be set, in the filter that `key` belongs to. */
export interface Probe {
  key: number;
  byte: number;
  mask: number;
}

/** As many Bloom filters as some keys need. A key belongs to filter `key % count`. */
export class Filters {
  readonly #filters: BloomFilter[];

  /** Random text such as base64 gets fuller filters, instead of an index larger than itself. */
  constructor(keyCount: number, textLength: number) {
    const count = Math.ceil(Math.min(keyCount / KEYS_PER_FILTER, textLength / 2 / FILTER_BYTES)) || 1;
    this.#filters = Array.from({ length: count }, emptyFilter);
  }

  add(keys: Int32Array): void {
    const filters = this.#filters;
    for (let at = 0; at < keys.length; at++) {
      const key = keys[at] as number;
      filters[key % filters.length]?.add(spelled(key));
    }
  }

  /** End to end. */
  bytes(): Uint8Array {
    const bytes = Buffer.concat(this.#filters.map(({ buckets }) => new Uint8Array(buckets.buffer)));
    return endianness() === "LE" ? bytes : bytes.swap32();
  }
}

export function probesFor(keys: number[]): Probe[] {
  const filter = emptyFilter();
  return keys.flatMap((key) =>
    Array.from(filter.locations(spelled(key)), (bit) => ({ key, byte: bit >>> 3, mask: 1 << (bit & 7) })),
  );
}

function emptyFilter(): BloomFilter {
  return new BloomFilter(FILTER_BYTES * 8, HASHES);
}

function spelled(key: number): string {
  return String.fromCharCode(key & 0xffff, key >>> 16);
}
