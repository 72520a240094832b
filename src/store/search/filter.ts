import { endianness } from "node:os";
import { BloomFilter } from "bloomfilter";

export const FILTER_BYTES = 1024;
const FILTER_BITS = FILTER_BYTES * 8;
const HASHES = 4;
const REMEMBERED = 1 << 17;
/** At most two in a hundred absent keys then seem present. */
const KEYS_PER_FILTER = 950;

/** One bit that must be set, in the filter that `key` belongs to. */
export interface Probe {
  key: number;
  byte: number;
  mask: number;
}

/** For each slot, a value's two characters and then its bits. All filters have one size, so they can share it. */
let remembered: Uint16Array | undefined;
const bits = new Uint16Array(HASHES);

/** Most keys recur from run to run, and hashing them anew would be a third of the time that indexing takes. */
class RememberingFilter extends BloomFilter {
  constructor() {
    super(FILTER_BITS, HASHES);
  }

  override locations(value: string): Uint16Array {
    remembered ??= new Uint16Array(REMEMBERED * (2 + HASHES));
    const low = value.charCodeAt(0);
    const high = value.charCodeAt(1);
    const slot = ((low | (high << 16)) & (REMEMBERED - 1)) * (2 + HASHES);
    if (remembered[slot] !== low || remembered[slot + 1] !== high) {
      remembered[slot] = low;
      remembered[slot + 1] = high;
      remembered.set(super.locations(value), slot + 2);
    }
    for (let hash = 0; hash < HASHES; hash++) bits[hash] = remembered[slot + 2 + hash] as number;
    return bits;
  }
}

/** As many Bloom filters as some keys need. A key belongs to filter `key % count`. */
export class Filters {
  readonly #filters: BloomFilter[];

  /** Random text such as base64 gets fuller filters, instead of an index larger than itself. */
  constructor(keyCount: number, textLength: number) {
    const count = Math.ceil(Math.min(keyCount / KEYS_PER_FILTER, textLength / 2 / FILTER_BYTES)) || 1;
    this.#filters = Array.from({ length: count }, () => new RememberingFilter());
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
  const filter = new BloomFilter(FILTER_BITS, HASHES);
  const byKey = keys.map((key) =>
    Array.from(filter.locations(spelled(key)), (bit) => ({ key, byte: bit >>> 3, mask: 1 << (bit & 7) })),
  );
  // One bit of every key first: which key is the rare one is not known.
  return Array.from({ length: HASHES }, (_, hash) => byKey.flatMap((probes) => probes[hash] ?? [])).flat();
}

function spelled(key: number): string {
  return String.fromCharCode(key & 0xffff, key >>> 16);
}
