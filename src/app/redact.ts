import { CoppiceError, describeError, hasCode } from "../core/errors.ts";
import { plural } from "../core/text.ts";
import { readLedgers } from "../remote/ledger.ts";
import { Redaction } from "../remote/redact.ts";
import { MASK, Mask } from "../remote/secrets/mask.ts";
import { type Piece, piecesOf } from "../remote/secrets/pieces.ts";
import { describeFindings, type Finding } from "../remote/secrets/scanner.ts";
import { plainView } from "../remote/secrets/view.ts";
import { commitsBeyond } from "../store/git/difference.ts";
import { type Relative, relativesOf } from "../store/relatives.ts";
import { NAME_REF, type Session } from "../store/session.ts";
import type { App } from "./app.ts";
import { confirm } from "./interaction.ts";
import type { SharingContext } from "./remotes.ts";
import { scannerFor } from "./secrets.ts";

const SHORTEST_TEXT = 4;

export interface Redacted {
  /** The sessions that were rewritten. */
  sessions: string[];
  commits: number;
  /** Remotes that they are shared with, which may still hold the text. */
  remotes: string[];
  /** Places on this machine that could not be cleaned, each with why. */
  uncleaned: string[];
}

/** Removes a text, the secret with that fingerprint, or else every secret found, from a session and its relatives. */
export async function redact(context: SharingContext, session: Session, text: string | undefined): Promise<Redacted> {
  const { app, ui, yes, chat } = context;
  const { store } = app;
  const { values, what } = await chooseValues(app, session, text);
  if (values.length === 0) return { sessions: [], commits: 0, remotes: [], uncleaned: [] };
  const mask = new Mask(values);
  await chat.close();
  const relatives = relativesOf(store, session);
  const question = `Remove this for good from the session${relatives.length > 1 ? ` and its ${plural(relatives.length - 1, "relative")}` : ""}?`;
  await confirm(ui, yes, question, `${what}\nThe commits from there on get new ids. This cannot be undone.`);

  const busy = relatives.find(({ id }) => store.turns.busySessions().has(id));
  if (busy) {
    const hint = "Nothing was changed. Stop its run, or wait for it to finish.";
    throw new CoppiceError("conflict", `Session ${busy.id} is busy in another process`, { hint });
  }
  const { redactions, uncleaned } = plan(relatives, mask);
  const now = store.now();
  // The session itself goes last, so that a run that is cut short finds the same secrets again.
  const ordered = [...redactions].sort(([a], [b]) => Number(a.id === session.id) - Number(b.id === session.id));
  const wasInUse = (oid: string): boolean => ordered.some(([, redaction]) => redaction.formerObjects().has(oid));
  const rewrites = ordered.some(([, redaction]) => redaction.changesRefs);
  for (const [, redaction] of ordered) {
    redaction.moveRefs(store, now);
    redaction.removeLeftovers((oid) => rewrites && wasInUse(oid));
  }
  clearDerived(app, relatives, mask);
  if (chat.session && relatives.some(({ id }) => id === chat.session?.id)) await chat.open(store.open(chat.session.id));

  const changed = ordered.filter(([, redaction]) => redaction.changesRefs);
  const ledgers = changed.flatMap(([{ repository }]) => [...readLedgers(repository).values()]);
  return {
    sessions: changed.map(([{ id }]) => id),
    commits: new Set(changed.flatMap(([, { replaced }]) => [...replaced.keys()])).size,
    remotes: [...new Set(ledgers.map(({ address }) => address))],
    uncleaned,
  };
}

async function chooseValues(app: App, session: Session, text?: string): Promise<{ values: string[]; what: string }> {
  const isFingerprint = /^[0-9a-f]{12}$/.test(text ?? "");
  const all = text === undefined || isFingerprint ? await findSecrets(app, session) : [];
  const findings = all.filter(({ fingerprint }) => text === undefined || fingerprint === text);
  if (text === undefined || findings.length > 0) {
    return { values: findings.map(({ value }) => value), what: describeFindings(findings) };
  }
  const value = plainView(Buffer.from(text));
  if (value.trim().length < SHORTEST_TEXT || MASK.includes(value)) {
    throw new CoppiceError("usage", "That text is too short or too common to be removed", {
      hint: `Give at least ${SHORTEST_TEXT} characters that are not part of ${MASK}.`,
    });
  }
  return { values: [value], what: `  the text that you gave (${plural([...text].length, "character")})` };
}

async function findSecrets(app: App, session: Session): Promise<Finding[]> {
  const { objects, refs } = session.repository;
  const scanner = await scannerFor(app);
  const named = refs.read(NAME_REF);
  const pieces = function* (): Generator<Piece> {
    yield* piecesOf(objects, commitsBeyond(objects, [...session.tips(), ...(named ? [named] : [])]));
    for (const name of refs.names()) yield { data: Buffer.from(name), path: "the name of a branch or tag" };
    // Snapshots, and what a relative or an interrupted run left in the packs.
    for (const oid of objects.list()) yield { data: objects.read(oid).body, path: "data that is on no branch" };
  };
  return scanner.scan(pieces());
}

function plan(relatives: Relative[], mask: Mask): { redactions: Map<Relative, Redaction>; uncleaned: string[] } {
  const replaced = new Map<string, string>();
  const redactions = new Map<Relative, Redaction>();
  const uncleaned: string[] = [];
  for (const relative of relatives) {
    const { disk, path } = relative.repository;
    if (disk.stat(`${path}/damaged`)) uncleaned.push(`${path}/damaged: what a repair set aside. Remove that folder.`);
    try {
      redactions.set(relative, new Redaction(relative.repository, mask, replaced));
    } catch (error) {
      if (!hasCode(error, "damaged", "upgrade")) throw error;
      uncleaned.push(`${path}: ${describeError(error)}`);
    }
  }
  return { redactions, uncleaned };
}

/** Caches and transcripts are rebuilt when they are next needed. */
function clearDerived({ store, disk, home }: App, relatives: Relative[], mask: Mask): void {
  store.catalogue.forget();
  store.disk.removeTree(store.cacheFolder);
  store.disk.sweep(store.scratchFolder);
  for (const { id } of relatives) disk.remove(`${home}/transcripts/${id}.md`);
  for (const path of disk.list(`${home}/history`).map((name) => `${home}/history/${name}`)) {
    const typed = disk.read(path);
    if (typed && mask.bytes(typed) !== typed) disk.replace(path, mask.bytes(typed));
  }
}
