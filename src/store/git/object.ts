import { CoppiceError, hasCode } from "../../core/errors.ts";

export type ObjectType = "commit" | "tree" | "blob" | "tag";

export interface GitObject {
  type: ObjectType;
  body: Buffer;
}

export interface ObjectReader {
  read(oid: string): GitObject;
}

export interface ObjectWriter extends ObjectReader {
  add(type: ObjectType, body: Buffer): string;
}

/** By the number that a pack gives each. */
export const PACK_TYPES: readonly (ObjectType | undefined)[] = [undefined, "commit", "tree", "blob", "tag"];

export const OID: RegExp = /^[0-9a-f]{40}$/;

export function sha1(...parts: (Uint8Array | string)[]): string {
  // Loaded on use: listing and searching hash nothing, and start faster without it.
  const hash = process.getBuiltinModule("node:crypto").createHash("sha1");
  for (const part of parts) hash.update(part);
  return hash.digest("hex");
}

export function objectHeader({ type, body }: GitObject): string {
  return `${type} ${body.length}\0`;
}

export function objectId(object: GitObject): string {
  return sha1(objectHeader(object), object.body);
}

export function readBody(objects: ObjectReader, oid: string, type: ObjectType): Buffer {
  const object = objects.read(oid);
  if (object.type !== type) throw damaged(`Object ${oid} is a ${object.type}, not a ${type}`);
  return object.body;
}

export function damaged(message: string, cause?: unknown): CoppiceError {
  return new CoppiceError("damaged", message, { hint: "Run `coppice doctor`.", cause });
}

/** Any other failure, such as an I/O error, is not taken for damage. */
export function unlessDamaged<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, "damaged")) return undefined;
    throw error;
  }
}
