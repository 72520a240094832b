import { CoppiceError } from "../../core/errors.ts";
import type { FileState } from "../../core/files.ts";
import { headline } from "../../core/headline.ts";
import type { Message } from "../../core/message.ts";
import { oneLine } from "../../core/text.ts";
import { encodeCommit } from "../git/commit.ts";
import type { ObjectWriter } from "../git/object.ts";
import { EMPTY_TREE, editTree, type TreeEntry } from "../git/tree.ts";
import { escapeText } from "./escape.ts";
import { attachmentPath, GIT_MODES, storedPath } from "./layout.ts";
import { type Fields, writeTrailers } from "./trailers.ts";
import { FORMAT } from "./version.ts";

/** For a message's text, and for each attachment. Well under the 100 MiB that GitHub takes. */
export const MAX_TEXT_BYTES: number = 32 * 1024 * 1024;
const LONGEST_INLINE = 64 * 1024;
const PREVIEW = 2000;
/** The last millisecond of the year 9999. */
const LATEST_TIME = 253402300799999;

export interface Placement {
  parents: string[];
  /** The first parent's, or none for a root. */
  tree?: string;
  time: number;
  files?: FileState[];
}

/** Adds a message's objects. The same message in the same place always gives the same commit. */
export function encodeMessage(
  objects: ObjectWriter,
  message: Message,
  placement: Placement,
): { commit: string; tree: string } {
  checkSize(Buffer.byteLength(message.text));
  const edits = (placement.files ?? []).map(({ path, content }): [string, TreeEntry | null] => [
    storedPath(path),
    content && { mode: GIT_MODES[content.mode], oid: objects.add("blob", asBuffer(content.data)) },
  ]);
  const attach = (data: Uint8Array, mime: string): string => {
    const oid = objects.add("blob", asBuffer(data));
    const path = attachmentPath(oid, mime);
    edits.push([path, { mode: GIT_MODES.file, oid }]);
    return path;
  };

  const time = Math.min(Math.max(Math.trunc(placement.time) || 0, 0), LATEST_TIME);
  const long = message.text.length > LONGEST_INLINE;
  const fields: Fields = {
    ...message,
    time,
    // Reading back can stop at a checkpoint, so it states the format too.
    format: message.kind === "session" || message.kind === "checkpoint" ? FORMAT : undefined,
    fullText: long ? attach(Buffer.from(escapeText(message.text)), "text/plain") : undefined,
    attachments: message.attachments?.map(({ name, mime, data }) => {
      checkSize(data.length);
      return { name, mime, path: attach(data, mime) };
    }),
  };
  const text = escapeText(long ? `${message.text.slice(0, PREVIEW)}\n[…]` : message.text);
  const paragraphs = [`${message.kind}: ${headline(message, 64)}`.trimEnd(), text, writeTrailers(fields)];
  const tree =
    placement.tree && edits.length === 0 ? placement.tree : editTree(objects, placement.tree ?? EMPTY_TREE, edits);
  const commit = {
    tree,
    parents: placement.parents,
    author: oneLine(speaker(message).replace(/[<>]/g, ""), 100) || message.kind,
    seconds: Math.floor(time / 1000),
    message: paragraphs.filter(Boolean).join("\n\n"),
  };
  return { commit: objects.add("commit", encodeCommit(commit, `${message.kind}@coppice.invalid`)), tree };
}

function speaker(message: Message): string {
  if (message.kind === "user") return message.author ?? "user";
  if (message.kind === "assistant") return message.model ?? "assistant";
  return message.kind === "tool" ? message.tool : "coppice";
}

function checkSize(bytes: number): void {
  if (bytes <= MAX_TEXT_BYTES) return;
  throw new CoppiceError(
    "limit",
    `A message or attachment of ${Math.ceil(bytes / 2 ** 20)} MiB is over the limit of 32 MiB`,
    {
      hint: "Save it as a file, and ask the model to read the parts that it needs.",
    },
  );
}

function asBuffer(data: Uint8Array): Buffer {
  return Buffer.from(data.buffer, data.byteOffset, data.length);
}
