import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { CoppiceError, describeError, type ErrorCode } from "../core/errors.ts";

const STATUSES: Record<ErrorCode, ContentfulStatusCode> = {
  usage: 400,
  config: 400,
  denied: 403,
  "not-found": 404,
  ambiguous: 409,
  conflict: 409,
  cancelled: 409,
  damaged: 422,
  upgrade: 422,
  limit: 422,
  secret: 422,
  "context-overflow": 422,
  tool: 500,
  git: 500,
  io: 500,
  model: 502,
  remote: 502,
};

export interface ErrorJson {
  code: ErrorCode;
  message: string;
  hint?: string;
}

export function errorJson(error: unknown): ErrorJson {
  if (error instanceof CoppiceError) return { code: error.code, message: error.message, hint: error.hint };
  return { code: "io", message: describeError(error) };
}

/** `notices` are what a command said before it failed, such as the preview of what it wanted agreed to. */
export function failure(
  c: Context,
  error: unknown,
  { status, notices }: { status?: ContentfulStatusCode; notices?: string[] } = {},
): Response {
  const json = errorJson(error);
  return c.json({ error: json, notices }, status ?? STATUSES[json.code]);
}
