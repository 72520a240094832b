import { CoppiceError, describeError, hasCode } from "../../core/errors.ts";
import { oneLine, plural } from "../../core/text.ts";
import { readLedgers } from "../../remote/ledger.ts";
import { Redaction } from "../../remote/redact.ts";
import { MASK, Mask } from "../../remote/secrets/mask.ts";
import { type Piece, piecesOf } from "../../remote/secrets/pieces.ts";
import { describeFindings, type Finding } from "../../remote/secrets/scanner.ts";
import { plainView } from "../../remote/secrets/view.ts";
import { commitsBeyond } from "../../store/git/difference.ts";
import { unlessDamaged } from "../../store/git/object.ts";
import type { Repository } from "../../store/git/repository.ts";
import { type Relative, relativesOf } from "../../store/relatives.ts";
import { NAME_REF, type Session } from "../../store/session.ts";
import type { App } from "../app.ts";
import { confirm } from "../interaction.ts";
import { forgetCopies } from "../sessions/forget.ts";
import type { SharingContext } from "./remotes.ts";
import { scannerFor } from "./secrets.ts";

const SHORTEST_TEXT = 4;
const MOST_NAMED = 20;

export interface Redacted {
  /** The sessions that were rewritten. */
  sessions: string[];
  commits: number;
  /** Remotes that they are shared with, which may still hold the text. */
  remotes: string[];
  /** Places on this machine that could not be cleaned, each with why. */
  uncleaned: string[];
}

/** Removes a text, the secret with that fingerprint, or else every secret found, from all sessions that hold it. */
export async function redact(context: SharingContext, session: Session, text: string | undefined): Promise<Redacted> {
  const { app, ui, yes, chat } = context;
  const { store } = app;
  const { values, what } = await chooseValues(app, session, text);
  if (values.length === 0) return { sessions: [], commits: 0, remotes: [], uncleaned: [] };
  const mask = new Mask(values);
  await chat.close();
  ui.progress("Looking for it in other sessions");
  // A merge, a cherry-pick or a second paste takes it to sessions that are no relatives.
  const relatives = relativesOf(store, session, (repository) => holds(repository, mask));
  ui.progress(undefined);
  const others = relatives.filter(({ id, repository }) => id !== session.id && holds(repository, mask));
  const question = `Remove this for good from the session${others.length > 0 ? ` and ${plural(others.length, "other")}` : ""}?`;
  await confirm(ui, yes, question, [what, ...consequences(app, relatives, others, mask)].join("\n"));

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
  // What a repair set aside cannot be read reliably, so it may hold the text.
  for (const folder of setAside(relatives)) store.disk.removeTree(folder);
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

function holds({ objects, refs }: Repository, mask: Mask): boolean {
  if (unlessDamaged(() => mask.isIn(Buffer.from(refs.names().join("\n"))))) return true;
  return (
    unlessDamaged(() => objects.list())?.some((oid) => unlessDamaged(() => mask.isIn(objects.read(oid).body))) ?? false
  );
}

function setAside(relatives: Relative[]): string[] {
  return relatives.flatMap(({ repository: { disk, path } }) => (disk.stat(`${path}/damaged`) ? `${path}/damaged` : []));
}

function consequences({ store }: App, relatives: Relative[], others: Relative[], mask: Mask): string[] {
  const names = new Map(store.catalogue.entries().map(({ id, name }) => [id, oneLine(mask.text(name), 60)]));
  return [
    ...others.slice(0, MOST_NAMED).map(({ id }) => `It is also in ${id}  ${names.get(id) ?? "(in the trash)"}`),
    ...(others.length > MOST_NAMED ? [`and in ${others.length - MOST_NAMED} more`] : []),
    ...setAside(relatives).map((folder) => `What a repair set aside will be deleted: ${folder}`),
    "The commits from there on get new ids. This cannot be undone.",
  ];
}

function plan(relatives: Relative[], mask: Mask): { redactions: Map<Relative, Redaction>; uncleaned: string[] } {
  const replaced = new Map<string, string>();
  const redactions = new Map<Relative, Redaction>();
  const uncleaned: string[] = [];
  for (const relative of relatives) {
    try {
      redactions.set(relative, new Redaction(relative.repository, mask, replaced));
    } catch (error) {
      if (!hasCode(error, "damaged", "upgrade")) throw error;
      uncleaned.push(`${relative.repository.path}: ${describeError(error)}`);
    }
  }
  return { redactions, uncleaned };
}

/** Caches and transcripts are rebuilt when they are next needed. */
function clearDerived(app: App, relatives: Relative[], mask: Mask): void {
  const { store, disk, home } = app;
  store.catalogue.forget();
  store.disk.removeTree(store.cacheFolder);
  store.disk.syncFolder(store.root);
  store.disk.sweep(store.scratchFolder);
  for (const folder of ["transcripts", "history"]) disk.sweep(`${home}/${folder}`);
  const ids = relatives.map(({ id }) => id);
  forgetCopies(app, ids, (typed) => mask.text(typed));
}
