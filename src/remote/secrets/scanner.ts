import { CoppiceError } from "../../core/errors.ts";
import { oneLine, plural, shortId } from "../../core/text.ts";
import { Mask } from "./mask.ts";
import type { Piece } from "./pieces.ts";
import { findSecrets } from "./rules.ts";
import { plainView } from "./view.ts";

/** Setting secretlint up costs more than scanning a message, so many are scanned as one text. */
const CHUNK = 2 ** 20;
const BETWEEN = '\n"\n';
/** A shorter key is a stand-in such as `ollama`. */
const SHORTEST_KEY = 8;
const MOST_SHOWN = 10;

export interface Finding extends Omit<Piece, "data"> {
  /** As in a plain view. Never shown. */
  value: string;
  what: string;
  fingerprint: string;
}

export class Scanner {
  readonly #keys: string[];
  readonly #allowed: ReadonlySet<string>;

  constructor(keys: string[], allowed: ReadonlySet<string>) {
    this.#keys = keys.filter((key) => key.length >= SHORTEST_KEY).map((key) => plainView(Buffer.from(key)));
    this.#allowed = allowed;
  }

  /** Each secret once, where it first occurs. */
  async scan(pieces: Iterable<Piece>): Promise<Finding[]> {
    const findings = new Map<string, Finding>();
    for (const chunk of chunksOf(pieces)) {
      const text = chunk.map(({ view }) => view).join(BETWEEN);
      const found = await findSecrets(text);
      for (const key of this.#keys) if (text.includes(key)) found.set(key, "a configured key");
      for (const [value, what] of found) {
        const place = findings.has(value) ? undefined : chunk.find(({ view }) => view.includes(value));
        const { commit, path } = place ?? {};
        if (place) findings.set(value, { value, what, fingerprint: fingerprintOf(value), commit, path });
      }
    }
    return [...findings.values()].filter(({ fingerprint }) => !this.#allowed.has(fingerprint));
  }

  async check(pieces: Iterable<Piece>, remedy: string): Promise<void> {
    const findings = await this.scan(pieces);
    if (findings.length === 0) return;
    const message = `Found ${plural(findings.length, "secret")}, so nothing left this machine:\n${describeFindings(findings)}`;
    throw new CoppiceError("secret", message, { hint: remedy });
  }
}

export function describeFindings(findings: Finding[]): string {
  const mask = new Mask(findings.map(({ value }) => value));
  const lines = findings.slice(0, MOST_SHOWN).map(({ what, commit, path, fingerprint }) => {
    const place = [commit && `commit ${shortId(commit)}`, path && oneLine(mask.text(path), 100)].filter(Boolean);
    return `  ${what}${place.length > 0 ? ` in ${place.join(", ")}` : ""} (fingerprint ${fingerprint})`;
  });
  if (findings.length > MOST_SHOWN) lines.push(`  and ${findings.length - MOST_SHOWN} more`);
  return lines.join("\n");
}

function fingerprintOf(value: string): string {
  return process.getBuiltinModule("node:crypto").createHash("sha256").update(value).digest("hex").slice(0, 12);
}

function* chunksOf(pieces: Iterable<Piece>): Generator<(Omit<Piece, "data"> & { view: string })[]> {
  let chunk = [];
  let size = 0;
  for (const { data, ...place } of pieces) {
    chunk.push({ ...place, view: plainView(data) });
    size += data.length;
    if (size < CHUNK) continue;
    yield chunk;
    chunk = [];
    size = 0;
  }
  if (chunk.length > 0) yield chunk;
}
