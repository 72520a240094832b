import { CoppiceError } from "../core/errors.ts";

const MIB = 1024 * 1024;

/** One line, one JSON document, one element of a top-level array, or one uploaded file. */
export const MAX_RECORD_BYTES: number = 256 * MIB;
export const MAX_NESTING = 200;
/** What is kept of one session is in memory while it is written. */
export const MAX_SESSION_BYTES: number = 1024 * MIB;
export const MAX_SESSION_MESSAGES = 1_000_000;

export function overLimit(what: string, limit: string): CoppiceError {
  return new CoppiceError("limit", `${what} is over the limit of ${limit}`, {
    hint: "Split the file, or remove the part that is too large from a copy of it.",
  });
}

export function mebibytes(bytes: number): string {
  return `${bytes / MIB} MiB`;
}

/** Of an archive inside an archive, which is copied out to be read. */
export const MAX_INNER_ARCHIVE_BYTES: number = 8 * 1024 ** 3;
