import { deflateSync, inflateSync } from "node:zlib";
import { type GitObject, PACK_TYPES } from "./object.ts";

const OFFSET_DELTA = 6;
const REF_DELTA = 7;

/** The longest that a header can be: size, and a base. */
export const MAX_HEADER = 32;

export interface EntryHeader {
  type: number;
  /** Of the inflated data. */
  size: number;
  /** Of the header itself. */
  length: number;
  /** For a delta: how far back in the pack its base is, or the base's id. */
  base?: number | string;
}

export function parseEntryHeader(data: Buffer): EntryHeader {
  let length = 0;
  let byte = data.readUInt8(length++);
  const type = (byte >> 4) & 7;
  let size = byte & 0x0f;
  for (let scale = 16; byte & 0x80; scale *= 128) {
    byte = data.readUInt8(length++);
    size += (byte & 0x7f) * scale;
  }
  if (type === REF_DELTA) return { type, size, length: length + 20, base: data.toString("hex", length, length + 20) };
  if (type !== OFFSET_DELTA) return { type, size, length };
  let base = -1;
  do {
    byte = data.readUInt8(length++);
    base = (base + 1) * 128 + (byte & 0x7f);
  } while (byte & 0x80);
  return { type, size, length, base };
}

/** Data after the entry is ignored. */
export function inflateEntry(compressed: Buffer, size: number): Buffer {
  // One buffer of the known size: the default of 16 KiB for each small commit would dominate time and memory.
  const body = inflateSync(compressed, { chunkSize: size + 64, maxOutputLength: size + 1 });
  if (body.length !== size) throw new Error("wrong size");
  return body;
}

export function encodeEntry({ type, body }: GitObject): Buffer {
  const header = [(PACK_TYPES.indexOf(type) << 4) | (body.length & 0x0f)];
  for (let rest = body.length >>> 4; rest > 0; rest >>>= 7) header.push(rest & 0x7f);
  const continued = header.map((byte, at) => (at < header.length - 1 ? byte | 0x80 : byte));
  return Buffer.concat([Buffer.from(continued), deflateSync(body, { chunkSize: body.length + 128 })]);
}

/** The inverse of `encodeEntry`. */
export function decodeEntry(entry: Buffer): GitObject {
  const { type, size, length } = parseEntryHeader(entry);
  return { type: PACK_TYPES[type] ?? "blob", body: inflateEntry(entry.subarray(length), size) };
}
