import { crc32 } from "node:zlib";

export const CHECKSUM_BYTES = 4;

/** Writes into the last bytes of `block` the checksum of the rest. A cache is not synced, so a crash can tear it. */
export function seal(block: Buffer): Buffer {
  block.writeUInt32LE(checksumOf(block), block.length - CHECKSUM_BYTES);
  return block;
}

/** The last bytes of a block that is written in these parts, none of them empty. */
export function sealOf(parts: Uint8Array[]): Buffer {
  const end = Buffer.alloc(CHECKSUM_BYTES);
  end.writeUInt32LE(parts.reduce((sum, part) => crc32(part, sum), 1));
  return end;
}

export function isIntact(block: Buffer): boolean {
  return block.length >= CHECKSUM_BYTES && block.readUInt32LE(block.length - CHECKSUM_BYTES) === checksumOf(block);
}

/** Starts from 1, so that a block of zeros never passes. */
function checksumOf(block: Buffer): number {
  return crc32(block.subarray(0, -CHECKSUM_BYTES), 1);
}
