import { BloomFilter } from "bloomfilter";

export const FILTER_BYTES = 1024;
const HASHES = 4;
/** At most two in a hundred absent keys then seem present. */
const KEYS_PER_FILTER = 950;
const REMEMBERED = 1 << 18;

let hasher: BloomFilter | undefined;
/** Keys with their four bits, two to a number. Most keys recur in every run, and hashing them was most of indexing. */
let recent: Int32Array | undefined;

/** One bit that must be set, in the filter that `key` belongs to. */
export interface Probe {
  key: number;
  byte: number;
  mask: number;
}

/** As many Bloom filters as some keys need. A key belongs to filter `key % count`. */
export class Filters {
  /** End to end. */
  readonly bytes: Uint8Array;

  /** Random text such as base64 gets fuller filters, instead of an index larger than itself. */
  constructor(keyCount: number, textLength: number) {
    const count = Math.ceil(Math.min(keyCount / KEYS_PER_FILTER, textLength / 2 / FILTER_BYTES)) || 1;
    this.bytes = new Uint8Array(count * FILTER_BYTES);
  }

  add(keys: Int32Array): void {
    const { bytes } = this;
    const count = (bytes.length / FILTER_BYTES) | 0;
    recent ??= new Int32Array(4 * REMEMBERED);
    const known = recent;
    for (let at = 0; at < keys.length; at++) {
      const key = keys[at] as number;
      const slot = 4 * (key & (REMEMBERED - 1));
      if (known[slot] !== key) remember(known, slot, key);
      const start = (key % count) * FILTER_BYTES;
      setPair(bytes, start, known[slot + 1] as number);
      setPair(bytes, start, known[slot + 2] as number);
    }
  }
}

function remember(known: Int32Array, slot: number, key: number): void {
  const bits = bitsOf(key);
  known[slot] = key;
  known[slot + 1] = (bits[0] as number) | ((bits[1] as number) << 16);
  known[slot + 2] = (bits[2] as number) | ((bits[3] as number) << 16);
}

function setPair(bytes: Uint8Array, start: number, pair: number): void {
  const low = start + ((pair & 0xffff) >>> 3);
  const high = start + (pair >>> 19);
  bytes[low] = (bytes[low] as number) | (1 << (pair & 7));
  bytes[high] = (bytes[high] as number) | (1 << ((pair >>> 16) & 7));
}

export function probesFor(keys: number[]): Probe[] {
  return keys.flatMap((key) => Array.from(bitsOf(key), (bit) => ({ key, byte: bit >>> 3, mask: 1 << (bit & 7) })));
}

/** Valid until the next call. */
function bitsOf(key: number): Uint16Array {
  hasher ??= new BloomFilter(FILTER_BYTES * 8, HASHES);
  return hasher.locations(String.fromCharCode(key & 0xffff, key >>> 16));
}
