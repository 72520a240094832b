import { damaged, type ObjectReader, type ObjectWriter, readBody } from "./object.ts";

export const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
export const FOLDER_MODE = "40000";

export interface TreeEntry {
  mode: string;
  oid: string;
}

export interface TreeDifference {
  path: string;
  before: TreeEntry | undefined;
  after: TreeEntry | undefined;
}

export function readTree(objects: ObjectReader, oid: string): Map<string, TreeEntry> {
  const entries = new Map<string, TreeEntry>();
  if (oid === EMPTY_TREE) return entries;
  const body = readBody(objects, oid, "tree");
  for (let at = 0; at < body.length; ) {
    const space = body.indexOf(32, at);
    const end = body.indexOf(0, space);
    if (space < 0 || end < 0) throw damaged(`Tree ${oid} is malformed`);
    const entry = { mode: body.toString("latin1", at, space), oid: body.toString("hex", end + 1, end + 21) };
    entries.set(body.toString("utf8", space + 1, end), entry);
    at = end + 21;
  }
  return entries;
}

export function findInTree(objects: ObjectReader, root: string, path: string): TreeEntry | undefined {
  let entry: TreeEntry | undefined = { mode: FOLDER_MODE, oid: root };
  for (const name of path.split("/")) entry = readTree(objects, asFolder(entry)).get(name);
  return entry;
}

/** Sets or, with `null`, removes files by path. Only the folders on those paths are written. */
export function editTree(objects: ObjectWriter, root: string, edits: [string, TreeEntry | null][]): string {
  return writeTree(objects, edited(objects, root, edits));
}

/** The files that differ. Equal folders are not entered. */
export function* diffTrees(objects: ObjectReader, from: string, to: string, prefix = ""): Generator<TreeDifference> {
  if (from === to) return;
  const [left, right] = [readTree(objects, from), readTree(objects, to)];
  for (const name of new Set([...left.keys(), ...right.keys()])) {
    const [before, after] = [asFile(left.get(name)), asFile(right.get(name))];
    if (before?.oid !== after?.oid || before?.mode !== after?.mode) yield { path: prefix + name, before, after };
    yield* diffTrees(objects, asFolder(left.get(name)), asFolder(right.get(name)), `${prefix}${name}/`);
  }
}

/** The tree that an entry is, or the empty one. */
export function asFolder(entry: TreeEntry | undefined): string {
  return entry?.mode === FOLDER_MODE ? entry.oid : EMPTY_TREE;
}

export function asFile(entry: TreeEntry | undefined): TreeEntry | undefined {
  return entry?.mode === FOLDER_MODE ? undefined : entry;
}

function edited(objects: ObjectWriter, tree: string, edits: [string, TreeEntry | null][]): Map<string, TreeEntry> {
  const entries = readTree(objects, tree);
  const nested = new Map<string, [string, TreeEntry | null][]>();
  for (const [path, entry] of edits) {
    const slash = path.indexOf("/");
    if (slash >= 0) {
      const name = path.slice(0, slash);
      if (!nested.has(name)) nested.set(name, []);
      nested.get(name)?.push([path.slice(slash + 1), entry]);
    } else if (entry) entries.set(path, entry);
    else if (asFile(entries.get(path))) entries.delete(path);
  }
  for (const [name, inner] of nested) {
    const folder = edited(objects, asFolder(entries.get(name)), inner);
    if (folder.size > 0) entries.set(name, { mode: FOLDER_MODE, oid: writeTree(objects, folder) });
    else if (!asFile(entries.get(name))) entries.delete(name);
  }
  return entries;
}

function writeTree(objects: ObjectWriter, entries: Map<string, TreeEntry>): string {
  const rows = Array.from(entries, ([name, { mode, oid }]) => ({
    // Git orders by bytes, as if a folder's name ended in a slash.
    order: Buffer.from(mode === FOLDER_MODE ? `${name}/` : name),
    parts: [Buffer.from(`${mode} ${name}\0`), Buffer.from(oid, "hex")],
  })).sort((a, b) => Buffer.compare(a.order, b.order));
  return objects.add("tree", Buffer.concat(rows.flatMap((row) => row.parts)));
}
