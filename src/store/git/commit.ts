import { damaged, type ObjectReader, readBody } from "./object.ts";

export interface Commit {
  tree: string;
  parents: string[];
  author: string;
  /** Whole seconds since the epoch. */
  seconds: number;
  /** Byte for byte. */
  message: string;
}

export function encodeCommit({ tree, parents, author, seconds, message }: Commit, email: string): Buffer {
  const identity = `${author} <${email}> ${seconds} +0000`;
  const parentLines = parents.map((parent) => `parent ${parent}\n`).join("");
  return Buffer.from(`tree ${tree}\n${parentLines}author ${identity}\ncommitter ${identity}\n\n${message}`);
}

export function readCommit(objects: ObjectReader, oid: string): Commit {
  const body = readBody(objects, oid, "commit");
  const headerEnd = body.indexOf("\n\n");
  if (headerEnd < 0) throw damaged(`Commit ${oid} is malformed`);
  // Decoded apart, so that keeping an id does not keep the whole message in memory.
  const header = body.toString("utf8", 0, headerEnd);
  const parents: string[] = [];
  let at = "tree \n".length + 40;
  for (; header.startsWith("parent ", at); at += "parent \n".length + 40) parents.push(header.slice(at + 7, at + 47));
  return {
    tree: header.slice(5, 45),
    parents,
    author: header.slice(at + "author ".length, header.indexOf(" <", at)),
    seconds: Number.parseInt(header.slice(header.indexOf("> ", at) + 2), 10) || 0,
    message: body.toString("utf8", headerEnd + 2),
  };
}

/** The object that an annotated tag leads to; any other object is its own. */
export function peel(objects: ObjectReader, oid: string): string {
  const { type, body } = objects.read(oid);
  return type === "tag" ? peel(objects, body.toString("latin1", 7, 47)) : oid;
}
