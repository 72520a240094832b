import { createHash } from "node:crypto";
import { readFileSync, type Stats } from "node:fs";
import { basename } from "node:path";
import { CoppiceError } from "../core/errors.ts";
import type { Attachment, SeenFile } from "../core/message.ts";
import { isBinary } from "./files.ts";
import { MAX_STORED_BYTES, MIB, type WorkspaceOptions } from "./options.ts";
import { type Location, locate, lstat } from "./paths.ts";
import { mask } from "./secrets.ts";

/** The largest file that the file tools open. */
export const MAX_OPEN_BYTES: number = 64 * MIB;

const IMAGES: Record<string, RegExp> = {
  "image/png": /^\x89PNG\r\n/,
  "image/jpeg": /^\xff\xd8\xff/,
  "image/gif": /^GIF8[79]a/,
  "image/webp": /^RIFF.{4}WEBP/s,
};

export function seenFile(path: string, data: Uint8Array): SeenFile {
  return { path, hash: createHash("sha256").update(data).digest("hex").slice(0, 32) };
}

export function statExisting({ real, path }: Location): Stats {
  const stats = lstat(real);
  if (!stats) throw new CoppiceError("not-found", `${path} does not exist`, { hint: "Check the path." });
  return stats;
}

export function readBytes(location: Location, limit: number): Buffer {
  const stats = statExisting(location);
  if (!stats.isFile()) {
    const kind = stats.isDirectory() ? "a folder" : "not a regular file";
    throw new CoppiceError("usage", `${location.path} is ${kind}`, { hint: "Name a file." });
  }
  if (stats.size > limit) {
    throw new CoppiceError("limit", `${location.path} is over ${limit / MIB} MiB`, {
      hint: "Work on a part of it with a command such as head or grep.",
    });
  }
  return readFileSync(location.real);
}

/** A file as a model may see it: an image, or text with keys masked. */
export function openForModel(
  options: WorkspaceOptions,
  location: Location,
  limit: number,
): { seen: SeenFile; text: string; image?: Attachment } {
  const { path } = location;
  const data = readBytes(location, limit);
  const seen = seenFile(path, data);
  const mime = Object.keys(IMAGES).find((type) => IMAGES[type]?.test(data.toString("latin1", 0, 12)));
  if (mime && data.length > MAX_STORED_BYTES) {
    throw new CoppiceError("limit", `The image ${path} is over 10 MiB`, { hint: "Scale it down." });
  }
  if (mime)
    return { seen, text: `${path} (${mime}, ${data.length} bytes)`, image: { name: basename(path), mime, data } };
  if (isBinary(data)) {
    throw new CoppiceError("usage", `${path} is binary: neither UTF-8 text nor a PNG, JPEG, GIF or WebP image`, {
      hint: "Convert it first, or inspect it with a command.",
    });
  }
  return { seen, text: mask(options, new TextDecoder().decode(data)) };
}

export function attachFile(options: WorkspaceOptions, path: string): { attachment: Attachment; seen?: SeenFile } {
  const location = locate(options, path);
  const { seen, text, image } = openForModel(options, location, MAX_STORED_BYTES);
  const attachment = { mime: "text/plain", data: Buffer.from(text), ...image, name: location.path };
  return location.inside ? { attachment, seen } : { attachment };
}
