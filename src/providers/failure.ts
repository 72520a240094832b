// Turns whatever went wrong into one line with a remedy, and says whether trying again can help.
import type { IncomingHttpHeaders } from "node:http";
import { APIError } from "openai/core/error";
import { CoppiceError, type ErrorCode, hasCode } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";
import { type Endpoint, headerSecrets } from "./endpoint.ts";

/** An error that the server reported, with a status or inside a stream. */
export class ServerError extends Error {
  readonly status: number | undefined;
  readonly headers: IncomingHttpHeaders;
  /** The whole report, codes included, to match against. */
  readonly report: string;

  constructor(body: unknown, status?: number, headers: IncomingHttpHeaders = {}) {
    const outer = Array.isArray(body) ? body[0] : body;
    const error = typeof outer?.error === "object" && outer.error ? outer.error : outer;
    const said = error?.message ?? error?.error ?? error?.detail ?? error ?? "";
    // OpenRouter puts the upstream server's words in `metadata.raw`.
    const parts = [said, error?.metadata?.raw].filter(Boolean);
    super(parts.map((part) => (typeof part === "string" ? part : JSON.stringify(part))).join(": "));
    const code = Number(error?.code);
    this.status = status ?? (code >= 400 && code < 600 ? code : undefined);
    this.headers = headers;
    this.report = JSON.stringify(body ?? "").slice(0, 4000);
  }
}

export class Silence extends Error {
  constructor(milliseconds: number) {
    super(`sent nothing for ${milliseconds / 1000} s`);
  }
}

/** The stream ended without the event that marks a finished reply. */
export class CutStream extends Error {}

export interface Failure {
  error: CoppiceError;
  /** `down` is worth another try only if the server was there a moment ago. */
  retry?: "yes" | "once" | "down";
  /** The wait that the server asked for. */
  afterMs?: number;
  /** The context window that the server named. */
  window?: number;
  /** What the server said in refusing the request as malformed. */
  complaint?: string;
}

const OVERFLOW =
  /context[ _](length|window|size).{0,40}(exceed|overflow|only)|exceed.{0,60}context[ _](length|window|size|limit)|maximum (context|prompt) length|(prompt|input) is too long|input token count.{0,40}exceeds|context (the )?overflow|greater than the context length|exceeded model token limit|reduce the length of the messages/i;
const WINDOW =
  /(?:"n_ctx":|maximum (?:context|prompt) length is |tokens > |context length of only |tokens allowed \()(\d+)/i;
const NO_CREDIT = /insufficient[_ ](quota|balance|credits)|credit balance is too low|billing_hard_limit/i;
const BAD_KEY = /invalid[_ -](x-)?api[_ -]key|api[_ ]key[_ ](not valid|invalid|expired)|valid API key/i;
const NO_MODEL =
  /model_not_found|model.{0,120}(not found|not exist)|(unknown|invalid|no such|not a valid) model|"model: /i;
const BAD_REQUEST = /invalid_request|invalid_prompt|invalid_image|invalid_encrypted|policy/i;

function address({ url }: Endpoint): string {
  return url.origin + url.pathname;
}

export function notAnApi(endpoint: Endpoint): CoppiceError {
  return new CoppiceError("model", `${address(endpoint)} does not answer as a model server does`, {
    hint: "Check the base URL: it usually ends in /v1.",
  });
}

export function unfollowedRedirect(endpoint: Endpoint, to: URL): CoppiceError {
  return new CoppiceError("model", `${address(endpoint)} redirects to ${oneLine(to.origin + to.pathname, 200)}`, {
    hint: "Nothing was sent there. If you trust it, make it the base URL.",
  });
}

export function tooLong(bytes: number): CoppiceError {
  return new CoppiceError("limit", `The server sent more than ${bytes / 2 ** 20} MiB in one answer`, {
    hint: "Set maxOutputTokens for this model.",
  });
}

export function overflow(model: string, detail: string, endpoint: Endpoint): CoppiceError {
  const enlarge = endpoint.dialect === "ollama" ? ", or start Ollama with a larger OLLAMA_CONTEXT_LENGTH" : "";
  return new CoppiceError("context-overflow", `The conversation is too long for ${model}${detail}`, {
    hint: `Take a long prompt back with \`undo\`, or make room with \`compact\` or \`reset\`${enlarge}.`,
  });
}

/** Servers quote keys back, and the line is shown and stored. */
function quote(text: string, { key, headers }: Endpoint): string {
  const secrets = [key ?? "", ...headerSecrets(headers)].filter((secret) => secret.length >= 8);
  const masked = secrets.reduce((rest, secret) => rest.replaceAll(secret, "[key]"), text);
  const line = oneLine(/^\s*</.test(masked) ? (/<title>([^<]*)/i.exec(masked)?.[1] ?? "") : masked, 300);
  return line && `: ${line}`;
}

function requestedWait({ headers, report }: ServerError): number | undefined {
  const after = headers["retry-after"];
  const waits = [
    Number(headers["retry-after-ms"]),
    Number(after) * 1000,
    Date.parse(after ?? "") - Date.now(),
    Number(/"retryDelay":"([\d.]+)s"/.exec(report)?.[1]) * 1000,
  ];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, Math.ceil(wait));
}

function explainReport(cause: ServerError, endpoint: Endpoint, model: string | undefined): Failure {
  const { status, report } = cause;
  const { provider } = endpoint;
  const said = quote(cause.message, endpoint);
  const fail = (message: string, hint: string, code: ErrorCode = "model"): Failure => ({
    error: new CoppiceError(code, message + said, { hint }),
  });
  if (status === 401 || BAD_KEY.test(report)) {
    const message = endpoint.key ? `${provider} refused the API key` : `${provider} needs an API key`;
    return fail(message, `Set ${endpoint.keySource} to a valid key.`);
  }
  if (status === 402 || NO_CREDIT.test(report)) {
    return fail(`The account at ${provider} is out of credit`, "Add credit, or choose another provider.");
  }
  if (model && status !== 429 && (status === 413 || OVERFLOW.test(report))) {
    return { error: overflow(model, said, endpoint), window: Number(WINDOW.exec(report)?.[1]) || undefined };
  }
  const passing = status ? [408, 409, 429].includes(status) || status >= 500 : !BAD_REQUEST.test(report);
  if (model && NO_MODEL.test(report) && !(status && passing)) {
    return fail(`There is no model ${model}`, "Check the name, or choose another with `coppice model`.");
  }
  if (passing) {
    const what = status === 429 ? "is limiting requests" : `failed${status ? ` with status ${status}` : ""}`;
    const failure = fail(`${provider} ${what}`, "Try again later, or choose another model.");
    return { ...failure, retry: "yes", afterMs: requestedWait(cause), complaint: status === 500 ? report : undefined };
  }
  if (status === 403) return fail(`${provider} denied access`, `Check what ${endpoint.keySource} may use.`);
  const failure =
    status === 404 || status === 405
      ? fail(
          `${address(endpoint)} answered ${status}`,
          "Check the model's name and the base URL, which usually ends in /v1.",
        )
      : fail(`${provider} refused the request`, "Check this model's settings, or choose another model.");
  return { ...failure, complaint: report };
}

export function explain(cause: unknown, endpoint: Endpoint, model?: string, signal?: AbortSignal): Failure {
  if (signal?.aborted) return { error: new CoppiceError("cancelled", "Cancelled") };
  if (cause instanceof CoppiceError) return { error: cause };
  if (cause instanceof APIError) return explainReport(new ServerError(cause.error), endpoint, model);
  if (cause instanceof ServerError) return explainReport(cause, endpoint, model);
  const server = address(endpoint);
  const fail = (message: string, hint: string, retry?: Failure["retry"]): Failure => ({
    error: new CoppiceError("model", message, { hint, cause }),
    retry,
  });
  if (cause instanceof Silence) {
    return fail(
      `${server} ${cause.message}`,
      "If the model needs longer, raise idleTimeoutSeconds in the config.",
      "once",
    );
  }
  if (cause instanceof CutStream || hasCode(cause, "ECONNRESET", "EPIPE", "ERR_STREAM_PREMATURE_CLOSE")) {
    return fail(`The reply from ${server} was cut off`, "Try again.", "yes");
  }
  if (cause instanceof SyntaxError) return fail(`${server} sent an event that is not JSON`, "Try again.", "yes");
  const { code = "", message } = cause as NodeJS.ErrnoException;
  if (hasCode(cause, "ECONNREFUSED") && endpoint.url.protocol === "http:") {
    return fail(`Nothing is listening at ${server}`, "Start the server, or check the base URL.", "down");
  }
  if (
    hasCode(cause, "ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "ENETUNREACH", "EHOSTUNREACH", "ENETDOWN", "ETIMEDOUT")
  ) {
    return fail(`Cannot reach ${server} (${code})`, "Check the network, any proxy and the base URL.", "down");
  }
  const hint = /CERT|SIGNATURE/.test(code)
    ? "To trust a private authority, set NODE_EXTRA_CA_CERTS to its certificate."
    : `Check the base URL and headers of ${endpoint.provider}.`;
  return fail(`The request to ${server} failed${quote(message || code, endpoint)}`, hint);
}
