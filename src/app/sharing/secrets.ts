import { CoppiceError } from "../../core/errors.ts";
import { configuredKeys, headerSecrets } from "../../providers/endpoint.ts";
import { credentialsIn } from "../../remote/address.ts";
import { piecesOf } from "../../remote/secrets/pieces.ts";
import { Scanner } from "../../remote/secrets/scanner.ts";
import { commitsBeyond } from "../../store/git/difference.ts";
import { reviseLocked } from "../../store/git/lock.ts";
import type { Session } from "../../store/session.ts";
import type { App } from "../app.ts";

const REMEDY = "`coppice redact` removes it from the session; `coppice allow FINGERPRINT` lets a false alarm pass.";
const FINGERPRINT = /\b[0-9a-f]{12}\b/g;

/** Throws a `secret` error if the name, or a message or file up to `tips` (by default every branch), holds a secret. */
export async function checkSession(app: App, session: Session, tips: string[] = session.tips()): Promise<void> {
  const { objects } = session.repository;
  const pieces = function* (): ReturnType<typeof piecesOf> {
    yield* piecesOf(objects, commitsBeyond(objects, tips));
    yield { data: Buffer.from(session.name()), path: "the session's name" };
  };
  await (await scannerFor(app)).check(pieces(), REMEDY);
}

/** `urls` are remotes that are not in the config, whose passwords count as keys too. */
export async function scannerFor(app: App, urls: string[] = []): Promise<Scanner> {
  const config = await app.config();
  const servers = Object.values(config.mcpServers ?? {});
  const keys = [
    ...configuredKeys(config, app.env).values,
    ...servers.flatMap(({ headers, env }) => headerSecrets({ ...headers, ...env })),
    ...[...urls, ...Object.values(config.remotes ?? {})].flatMap(credentialsIn),
  ];
  return new Scanner(keys, new Set(allowedFingerprints(app)));
}

export function allowedFingerprints(app: App): string[] {
  return app.disk.read(allowedPath(app))?.toString().toLowerCase().match(FINGERPRINT) ?? [];
}

/** Lets the values with these fingerprints leave this machine from now on, or takes that back. */
export function setAllowed(app: App, typed: string[], allowed: boolean): void {
  const fingerprints = typed.map((text) => text.trim().toLowerCase());
  if (fingerprints.some((text) => text.match(FINGERPRINT)?.[0] !== text)) {
    throw new CoppiceError("usage", "A fingerprint is 12 hexadecimal digits", {
      hint: "Copy it from the message that stopped the push.",
    });
  }
  reviseLocked(app.disk, allowedPath(app), () => {
    const others = allowedFingerprints(app).filter((fingerprint) => !fingerprints.includes(fingerprint));
    return [...others, ...(allowed ? fingerprints : [])].map((fingerprint) => `${fingerprint}\n`).join("");
  });
}

function allowedPath(app: App): string {
  return `${app.home}/allowed-secrets`;
}
