import { dirname } from "node:path";
import { deflateSync, inflateSync } from "node:zlib";
import type { Disk } from "../disk.ts";
import { damaged, type GitObject, type ObjectType, objectHeader } from "./object.ts";

/** Objects that have a file each. */
export class LooseObjects {
  readonly #disk: Disk;
  readonly #folder: string;

  constructor(disk: Disk, folder: string) {
    this.#disk = disk;
    this.#folder = folder;
  }

  path(oid: string): string {
    return `${this.#folder}/${oid.slice(0, 2)}/${oid.slice(2)}`;
  }

  read(oid: string): GitObject | undefined {
    const compressed = this.#disk.read(this.path(oid));
    if (!compressed) return undefined;
    try {
      const data = inflateSync(compressed);
      const type = data.toString("latin1", 0, data.indexOf(32)) as ObjectType;
      return { type, body: data.subarray(data.indexOf(0) + 1) };
    } catch (error) {
      throw damaged(`Object ${oid} is unreadable`, error);
    }
  }

  /** Writes even if the file exists, which mends a torn copy. */
  write(oid: string, object: GitObject): void {
    const data = Buffer.concat([Buffer.from(objectHeader(object)), object.body]);
    const disk = this.#disk;
    const path = this.path(oid);
    disk.withTemporary(this.#folder, (temporary) => {
      disk.create(temporary, deflateSync(data, { level: 1 }));
      disk.inFolder(dirname(path), () => disk.fs.renameSync(temporary, path), false);
    });
    // Both, also if the inner one was there: whoever made it may not have lived to sync it.
    for (const folder of [dirname(path), this.#folder]) disk.syncFolder(folder);
  }

  list(prefix = ""): string[] {
    return this.#disk
      .list(this.#folder)
      .filter((fan) => fan.length === 2 && fan.startsWith(prefix.slice(0, 2)))
      .flatMap((fan) => this.#disk.list(`${this.#folder}/${fan}`).map((rest) => fan + rest))
      .filter((oid) => oid.length === 40 && oid.startsWith(prefix));
  }

  /** From the number of folders alone; never more than the true count, and close to it below 64. */
  estimateCount(): number {
    return this.#disk.list(this.#folder).filter((name) => name.length === 2).length;
  }

  /** Makes removals durable. */
  sync(): void {
    const fans = this.#disk.list(this.#folder).filter((name) => name.length === 2);
    for (const fan of [...fans, "."]) this.#disk.syncFolder(`${this.#folder}/${fan}`);
  }

  remove(oids: string[]): void {
    for (const oid of oids) this.#disk.remove(this.path(oid));
    for (const fan of new Set(oids.map((oid) => oid.slice(0, 2)))) this.#disk.removeIfEmpty(`${this.#folder}/${fan}`);
  }
}
