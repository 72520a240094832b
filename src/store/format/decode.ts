import type { Attachment, Entry, Kind } from "../../core/message.ts";
import { readCommit } from "../git/commit.ts";
import type { ObjectReader } from "../git/object.ts";
import { unescapeText } from "./escape.ts";
import { readAttachment } from "./layout.ts";
import { type Fields, readTrailers } from "./trailers.ts";
import { checkFormat } from "./version.ts";

const REQUIRED = new Map<unknown, string[]>(
  Object.entries({
    session: [],
    origin: ["session", "lineage"],
    user: [],
    assistant: [],
    tool: ["callId", "tool"],
    checkpoint: [],
    files: [],
    approval: [],
    merge: [],
    event: ["event"],
  } satisfies Record<Kind, string[]>),
);

interface AttachmentTrailer {
  name: string;
  mime: string;
  path: string;
}

/** A commit that is no message, such as one made with stock git, reads as a note. Blobs are read only when used. */
export function decodeMessage(objects: ObjectReader, commit: string): Entry {
  const { tree, parents, author, seconds, message } = readCommit(objects, commit);
  const trailersAt = message.lastIndexOf("\n\n");
  let fields = trailersAt < 0 ? {} : readTrailers(message, trailersAt + 2);
  checkFormat(fields.format);
  if (REQUIRED.get(fields.kind)?.every((field) => field in fields)) {
    fields.text = unescapeText(message.slice(message.indexOf("\n\n") + 2, trailersAt));
    if (fields.format !== undefined) delete fields.format;
    if (fields.kind === "user" && author !== "user") fields.author = author;
    if (fields.fullText || fields.attachments) linkBlobs(objects, fields);
  } else {
    fields = { kind: "event", event: "note", text: message.trimEnd() };
  }
  fields.time ??= seconds * 1000;
  return { commit, parents, tree, message: fields as unknown as Entry["message"] };
}

function linkBlobs(objects: ObjectReader, fields: Fields): void {
  const fullText = fields.fullText as string | undefined;
  if (fullText) {
    delete fields.fullText;
    let text: string | undefined;
    Object.defineProperty(fields, "text", {
      enumerable: true,
      get: (): string => (text ??= unescapeText(readAttachment(objects, fullText).toString())),
    });
  }
  fields.attachments &&= (fields.attachments as AttachmentTrailer[]).map(
    ({ name, mime, path }): Attachment => ({
      name,
      mime,
      get data(): Buffer {
        return readAttachment(objects, path);
      },
    }),
  );
}
