import { crc32 } from "node:zlib";
import type { Disk } from "../disk.ts";
import { sha1 } from "./object.ts";
import { addPack } from "./pack-files.ts";
import { encodePackIndex, type IndexRow } from "./pack-index.ts";

/** A pack closes at this size and is not merged again, so that forks go on sharing it. */
export const FULL_PACK: number = 2 * 1024 * 1024;

const HEADER = 12;

/** Writes encoded entries durably, as one pack or several full ones, and returns their stems. */
export function writePacks(disk: Disk, folder: string, entries: Iterable<[string, Buffer]>): string[] {
  const stems: string[] = [];
  let pending = new Map<string, Buffer>();
  let size = 0;
  for (const [oid, entry] of entries) {
    if (pending.has(oid)) continue;
    pending.set(oid, entry);
    size += entry.length;
    if (size >= FULL_PACK) {
      stems.push(writePack(disk, folder, pending));
      pending = new Map();
      size = 0;
    }
  }
  if (pending.size > 0) stems.push(writePack(disk, folder, pending));
  return stems;
}

function writePack(disk: Disk, folder: string, entries: Map<string, Buffer>): string {
  const header = Buffer.alloc(HEADER, "PACK\0\0\0\x02");
  header.writeUInt32BE(entries.size, 8);
  const rows: IndexRow[] = [];
  let offset = HEADER;
  for (const [oid, entry] of entries) {
    rows.push({ oid, offset, crc: crc32(entry) });
    offset += entry.length;
  }
  const pack = Buffer.concat([header, ...entries.values()], offset + 20);
  const checksum = sha1(pack.subarray(0, offset));
  pack.write(checksum, offset, "hex");

  addPack(disk, folder, `pack-${checksum}`, pack, encodePackIndex(rows, checksum));
  return `${folder}/pack-${checksum}`;
}
