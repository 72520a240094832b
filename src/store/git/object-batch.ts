import { type GitObject, type ObjectReader, type ObjectType, type ObjectWriter, objectId } from "./object.ts";
import type { Objects } from "./objects.ts";
import { decodeEntry, encodeEntry } from "./pack-entry.ts";
import { writePacks } from "./pack-writer.ts";

/** Up to here a file each takes fewer syncs and less upkeep than a pack. */
const MOST_LOOSE = 6;

/** New objects, readable at once and held in memory until they are written together. */
export class ObjectBatch implements ObjectWriter {
  readonly #stored: ObjectReader | undefined;
  /** Compressed as soon as the batch is sure to become a pack, so that a large one stays small. */
  readonly #pending = new Map<string, GitObject | Buffer>();

  constructor(stored?: ObjectReader) {
    this.#stored = stored;
  }

  get size(): number {
    return this.#pending.size;
  }

  add(type: ObjectType, body: Buffer): string {
    const object = { type, body };
    const oid = objectId(object);
    if (!this.#pending.has(oid)) this.#pending.set(oid, this.#pending.size < MOST_LOOSE ? object : encodeEntry(object));
    return oid;
  }

  read(oid: string): GitObject {
    const pending = this.#pending.get(oid);
    if (pending) return Buffer.isBuffer(pending) ? decodeEntry(pending) : pending;
    if (!this.#stored) throw new Error(`Object ${oid} is not in the batch`);
    return this.#stored.read(oid);
  }

  /** Durable on return. */
  write(objects: Objects): void {
    if (this.#pending.size > MOST_LOOSE) this.writePacked(objects);
    else for (const oid of this.#pending.keys()) objects.loose.write(oid, this.read(oid));
    this.#pending.clear();
  }

  /** Returns the stems of the packs. */
  writePacked(objects: Objects): string[] {
    const entries = [...this.#pending].map(([oid, pending]): [string, Buffer] => [
      oid,
      Buffer.isBuffer(pending) ? pending : encodeEntry(pending),
    ]);
    return writePacks(objects.disk, objects.packFolder, entries);
  }
}
