import { createHash, randomUUID, timingSafeEqual } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { CoppiceError } from "../core/errors.ts";
import { failure } from "./failure.ts";

const MOST_BODY_BYTES = 8 * 2 ** 20;
const TICKET_MS = 60_000;
/** On any port, so that a forwarded one works. A name that only resolves to loopback does not count. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

const HEADERS = {
  "Cache-Control": "no-store",
  // The page brings the rest of its policy itself, so that an exported copy has it too.
  "Content-Security-Policy": "frame-ancestors 'none'",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
};

/** A ticket is traded for the token once, and soon. It can stand on a browser's command line, which others can read. */
export class Tickets {
  readonly #valid = new Set<string>();

  issue(): string {
    const ticket = randomUUID();
    this.#valid.add(ticket);
    setTimeout(() => this.#valid.delete(ticket), TICKET_MS).unref();
    return ticket;
  }

  redeem(ticket: string | undefined): boolean {
    return this.#valid.delete(ticket ?? "");
  }
}

/** Lets through only those who hold the token, and no other site's page. */
export function guard(token: string, tickets: Tickets): MiddlewareHandler {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return async (c, next) => {
    for (const [name, value] of Object.entries(HEADERS)) c.header(name, value);
    const { host = "", origin, authorization = "" } = c.req.header();
    if (!LOOPBACK_HOST.test(host) || (origin !== undefined && origin !== `http://${host.toLowerCase()}`)) {
      const hint = "Use the address that Coppice printed.";
      return failure(c, new CoppiceError("denied", "Requests from other sites and names are refused", { hint }));
    }
    if (tickets.redeem(c.req.query("ticket"))) return c.redirect(`/?token=${token}`);
    const given = /^Bearer +(\S+)$/i.exec(authorization)?.[1] ?? (c.req.path === "/" ? c.req.query("token") : "");
    if (timingSafeEqual(digest(given ?? ""), digest(token))) return next();
    c.header("WWW-Authenticate", "Bearer");
    const hint = "Open the address that Coppice printed, or send its token as `Authorization: Bearer TOKEN`.";
    return failure(c, new CoppiceError("denied", "The token is missing or wrong", { hint }), { status: 401 });
  };
}

export function limitBody(): MiddlewareHandler {
  const hint = "Put long text in a file, and ask the agent to read it.";
  const error = new CoppiceError("limit", `The request is larger than ${MOST_BODY_BYTES / 2 ** 20} MiB`, { hint });
  return bodyLimit({ maxSize: MOST_BODY_BYTES, onError: (c) => failure(c, error, { status: 413 }) });
}
