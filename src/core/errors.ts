/** Stable: scripts and library users may switch on these. */
export type ErrorCode =
  | "usage"
  | "not-found"
  | "ambiguous"
  | "conflict"
  | "damaged"
  | "upgrade"
  | "limit"
  | "config"
  | "denied"
  | "cancelled"
  | "model"
  | "context-overflow"
  | "tool"
  | "git"
  | "remote"
  | "secret"
  | "io";

/** A failure that a person can act on: the message names the cause, the hint the remedy. */
export class CoppiceError extends Error {
  override readonly name = "CoppiceError";
  readonly code: ErrorCode;
  readonly hint: string | undefined;

  constructor(code: ErrorCode, message: string, options: { hint?: string; cause?: unknown } = {}) {
    super(message, { cause: options.cause });
    this.code = code;
    this.hint = options.hint;
  }
}

/** True for a CoppiceError or a system error (`ENOENT`) with one of these codes. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as { code?: string } | undefined)?.code ?? "");
}

const SYSTEM_REMEDIES: Record<string, string> = {
  ENOSPC: "Free some disk space and try again.",
  EDQUOT: "Free some disk space and try again.",
  EACCES: "Check the permissions of that path.",
  EPERM: "Check the permissions of that path.",
  EROFS: "Use a folder that can be written to.",
  EIO: "Check the disk, then run `coppice doctor`.",
};

/** Cause and remedy of anything thrown, as one text. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const hint = error instanceof CoppiceError ? error.hint : SYSTEM_REMEDIES[(error as { code?: string }).code ?? ""];
  if (!hint) return error.message;
  if (error.message.includes("\n")) return `${error.message.trimEnd()}\n${hint}`;
  return `${error.message}${/[.?!]$/.test(error.message) ? "" : "."} ${hint}`;
}
