import { CoppiceError } from "../core/errors.ts";

/** Explains what a parser or a decompressor threw. */
export function unreadable(what: string, cause: unknown): unknown {
  if (!(cause instanceof Error) || cause instanceof CoppiceError || "syscall" in cause) return cause;
  return new CoppiceError("damaged", `Its ${what} is cut short or damaged (${cause.message.slice(0, 80)})`, {
    hint: "Export or copy it again.",
    cause,
  });
}

export function damagedExport(problem: string): CoppiceError {
  return new CoppiceError("damaged", `The export is damaged: ${problem}`, { hint: "Export the session again." });
}

export function notASession(): CoppiceError {
  return new CoppiceError("not-found", "It is not a session in a format that Coppice reads", {
    hint: "See `coppice help import` for the formats; the text must be UTF-8.",
  });
}
