import { crc32 } from "node:zlib";
import type { Disk } from "../disk.ts";
import { applyDelta } from "./delta.ts";
import { damaged, type GitObject, PACK_TYPES } from "./object.ts";
import { encodeEntry, inflateEntry, MAX_HEADER, parseEntryHeader } from "./pack-entry.ts";
import type { PackIndex } from "./pack-index.ts";

const BLOCK = 256 * 1024;
const CACHED_BLOCKS = 128;
const CACHED_BASE_BYTES = 16 * 1024 * 1024;

/** Reads single objects from a pack, touching only the blocks that hold them. */
export class Pack {
  /** Without `.pack` or `.idx`. */
  readonly stem: string;
  readonly index: PackIndex;
  readonly size: number;
  readonly #disk: Disk;
  readonly #blocks = new Map<number, Buffer>();
  readonly #bases = new Map<number, GitObject>();
  #baseBytes = 0;

  constructor(disk: Disk, stem: string, index: PackIndex, size: number) {
    this.#disk = disk;
    this.stem = stem;
    this.index = index;
    this.size = size;
  }

  read(oid: string): GitObject | undefined {
    const offset = this.index.offsetOf(oid);
    if (offset === undefined) return undefined;
    try {
      return this.#readAt(offset);
    } catch (error) {
      if (error instanceof Error && "syscall" in error) throw error;
      throw damaged(`Object ${oid} is unreadable in ${this.stem}.pack`, error);
    }
  }

  /** Every object as a pack entry that needs no base, checked, and compressed anew only if it was a delta. */
  *entries(): Generator<[string, Buffer]> {
    const rows = this.index.rows();
    for (const [at, { oid, offset, crc }] of rows.entries()) {
      const entry = this.#bytes(offset, (rows[at + 1]?.offset ?? this.size - 20) - offset);
      if (crc32(entry) !== crc) throw damaged(`Object ${oid} is unreadable in ${this.stem}.pack`);
      yield [oid, parseEntryHeader(entry).base === undefined ? entry : encodeEntry(this.#readAt(offset))];
    }
  }

  #readAt(offset: number): GitObject {
    const { type, size, length, base } = parseEntryHeader(this.#bytes(offset, MAX_HEADER));
    // The compressed length is not recorded; this is more than deflate ever needs.
    const body = inflateEntry(this.#bytes(offset + length, size + (size >>> 3) + 64), size);
    const objectType = PACK_TYPES[type];
    if (objectType) return { type: objectType, body };
    const baseOffset = typeof base === "string" ? this.index.offsetOf(base) : base && offset - base;
    if (!baseOffset) throw new Error("no base");
    const source = this.#base(baseOffset);
    return { type: source.type, body: applyDelta(source.body, body) };
  }

  #base(offset: number): GitObject {
    let base = this.#bases.get(offset);
    if (!base) {
      base = this.#readAt(offset);
      this.#baseBytes += base.body.length;
      if (this.#baseBytes > CACHED_BASE_BYTES) {
        this.#bases.clear();
        this.#baseBytes = base.body.length;
      }
      this.#bases.set(offset, base);
    }
    return base;
  }

  #bytes(offset: number, wanted: number): Buffer {
    const length = Math.max(0, Math.min(wanted, this.size - offset));
    const start = offset - (offset % BLOCK);
    if (offset + length > start + BLOCK) return this.#disk.readRange(`${this.stem}.pack`, offset, length);
    let block = this.#blocks.get(start);
    if (!block) {
      if (this.#blocks.size === CACHED_BLOCKS) this.#blocks.clear();
      block = this.#disk.readRange(`${this.stem}.pack`, start, Math.min(BLOCK, this.size));
      this.#blocks.set(start, block);
    }
    return block.subarray(offset - start, offset - start + length);
  }
}
