import { CoppiceError } from "../../core/errors.ts";
import type { FileContent, FileMode } from "../../core/files.ts";
import { type ObjectReader, readBody } from "../git/object.ts";
import type { TreeEntry } from "../git/tree.ts";

export const FILES = "files";

export const GIT_MODES: Record<FileMode, string> = { file: "100644", executable: "100755", symlink: "120000" };

const EXTENSIONS: Record<string, string> = { "text/plain": "txt", "image/jpeg": "jpg" };

/** Names that `git fsck` rejects or whose content it judges, in the spellings that macOS and Windows treat alike. */
const SPECIAL = /(^|\\)(\.git(modules|attributes)?|git~1|(gitmod|gi7eba|gitatt|gi7d29)~\d)[ .]*($|[:\\])/i;
const IGNORABLE = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;
const MARK = "%";

export function attachmentPath(oid: string, mime: string): string {
  const extension = EXTENSIONS[mime] ?? /^\w+\/([a-z0-9]{1,5})$/.exec(mime)?.[1] ?? "bin";
  return `attachments/${oid.slice(0, 2)}/${oid.slice(2)}.${extension}`;
}

export function readAttachment(objects: ObjectReader, path: string): Buffer {
  const [, fan, rest] = /^attachments\/([0-9a-f]{2})\/([0-9a-f]{38})\./.exec(path) ?? [];
  return fan ? readBody(objects, fan + rest, "blob") : Buffer.alloc(0);
}

/** A name that is special to git is stored with a `%` before it, as is one that already starts with `%`. */
export function storedPath(path: string): string {
  const names = path.split("/");
  if (path.includes("\0") || names.some((name) => name === "" || name === "." || name === "..")) {
    throw new CoppiceError("usage", `${JSON.stringify(path)} is not a path inside a workspace`);
  }
  const stored = names.map((name) =>
    SPECIAL.test(name.replace(IGNORABLE, "")) || name.startsWith(MARK)
      ? MARK + name.replaceAll("%", "%25").replaceAll("\\", "%5C")
      : name,
  );
  return `${FILES}/${stored.join("/")}`;
}

/** The inverse of `storedPath`, for a path below `files/`. */
export function workspacePath(stored: string): string {
  const names = stored.split("/");
  const unmarked = (name: string): string => name.slice(1).replaceAll("%5C", "\\").replaceAll("%25", "%");
  return names.map((name) => (name.startsWith(MARK) ? unmarked(name) : name)).join("/");
}

export interface StoredFile extends FileContent {
  blob: string;
}

export function storedFile(objects: ObjectReader, entry: TreeEntry | undefined): StoredFile | null {
  if (!entry) return null;
  return {
    mode: (Object.keys(GIT_MODES) as FileMode[]).find((mode) => GIT_MODES[mode] === entry.mode) ?? "file",
    blob: entry.oid,
    get data(): Buffer {
      return readBody(objects, entry.oid, "blob");
    },
  };
}
