import { resolve } from "node:path";
import { CoppiceError } from "../../core/errors.ts";
import { type Remote, remoteAt, webAddress } from "../../remote/address.ts";
import { Browser } from "../../remote/browse.ts";
import { type Family, familiesOf } from "../../remote/families.ts";
import { emptyListing, remoteRef } from "../../remote/layout.ts";
import { type Ledger, readRecord } from "../../remote/ledger.ts";
import type { CopyMode } from "../../remote/state.ts";
import type { Outcome } from "../../remote/transfer.ts";
import { removeFromRemote } from "../../remote/unshare.ts";
import { BRANCHES } from "../../store/git/refs.ts";
import type { Session } from "../../store/session.ts";
import { confirm } from "../interaction.ts";
import { confirmFirstPush, exchange, neverExchanged, orThrow, transferFor } from "./exchange.ts";
import { connect, expandHome, findRemote, type SharingContext } from "./remotes.ts";

export type { Outcome };

export interface ShareOptions extends CopyMode {
  /** A name, URL or path. By default the remote that the session is shared with, or else the only named one. */
  remote?: string;
  /** Gives the address of this commit, which must be on a branch, instead of the active branch's. */
  commit?: string;
}

export interface Shared {
  id: string;
  remote: string;
  /** Absent for a remote that is a path. */
  url?: string;
  /** What a colleague runs. */
  command: string;
  outcomes: Outcome[];
}

/** Pushes these sessions with their subagents'. */
export async function push(context: SharingContext, remote: Remote, ids: string[], send: CopyMode): Promise<Outcome[]> {
  const transport = connect(context, remote);
  const listing = await transport.list();
  const plan = { transport, listing, families: familiesOf(context.app.store, ids), send };
  await confirmFirstPush(context, { ...plan, families: neverExchanged(context, plan) });
  return exchange(context, plan);
}

/** Pushes a session, asking if it is the first time, and says where it is. */
export async function shareSession(
  context: SharingContext,
  session: Session,
  options: ShareOptions = {},
): Promise<Shared> {
  const { id } = session;
  const remote = await findRemote(context, options.remote, session);
  if (options.commit && (options.noFiles || readRecord<Ledger>(session.repository, remote.key)?.copy?.noFiles)) {
    throw new CoppiceError("conflict", `${remote.label} gets this session without files, so it can show no diff`, {
      hint: "Share it through another remote, or `unshare` it first.",
    });
  }
  const outcomes = orThrow(await push(context, remote, [id], options));
  const url = sessionUrl(context.app.store.open(id), remote, options.commit);
  const location = /^[\w@%+=:,./-]+$/.test(remote.address)
    ? remote.address
    : `'${remote.address.replaceAll("'", "'\\''")}'`;
  return { id, remote: remote.address, url, command: `coppice pull ${location} ${id}`, outcomes };
}

/** The web address of the active branch or of a commit, which in a copy has another id. Undefined for a path. */
export function sessionUrl(session: Session, remote: Remote, commit?: string): string | undefined {
  const ledger = readRecord<Ledger>(session.repository, remote.key);
  if (commit)
    return webAddress(remote, { commit: ledger?.copy?.pairs.find(([, local]) => local === commit)?.[0] ?? commit });
  const branch = ledger && !ledger.tips[BRANCHES + session.branch] ? (ledger.state.active ?? "main") : session.branch;
  return webAddress(remote, { branch: remoteRef(session.id, BRANCHES + branch).slice(BRANCHES.length) });
}

export function isSharedWith(session: Session, remote: Remote): boolean {
  return readRecord(session.repository, remote.key) !== undefined;
}

/** Returns the file's path. */
export async function writeBundle(context: SharingContext, id: string, file: string, send: CopyMode): Promise<string> {
  const { app, ui, yes } = context;
  const path = resolve(app.workspace, expandHome(app, file));
  if (app.disk.stat(path)?.isDirectory()) return writeBundle(context, id, `${path}/${id}.bundle`, send);
  if (!app.disk.stat(resolve(path, ".."))) {
    throw new CoppiceError("not-found", `There is no folder ${resolve(path, "..")}`, { hint: "Make it first." });
  }
  if (app.disk.stat(path)) await confirm(ui, yes, `Replace ${path}?`);
  const families = familiesOf(app.store, [id]);
  const transport = connect(context, remoteAt(path, app.workspace));
  await transferFor(context, { transport, listing: emptyListing(), families, send }).bundle(
    families[0] as Family,
    path,
  );
  return path;
}

/** Removes a session and its subagents' from a remote. It need not exist here. Returns their ids. */
export async function unshare(context: SharingContext, remote: Remote, reference: string): Promise<string[]> {
  const { app, ui, yes } = context;
  const transport = connect(context, remote);
  const listing = await transport.list();
  const browser = new Browser(app.store, transport, listing);
  const id = await browser.find(reference);
  const ids = [...(await browser.family(id)).keys()];
  const isHere = (member: string): boolean => {
    const seen = app.store.has(member) && readRecord<Ledger>(app.store.open(member).repository, remote.key)?.tips;
    return [...(listing.sessions.get(member) ?? [])].every(([ref, oid]) => seen && seen[ref] === oid);
  };
  const detail = ids.every(isHere) ? undefined : "The remote has messages that are not on this machine.";
  const subagents = ids.length > 1 ? ` and its subagents' sessions (${ids.length - 1})` : "";
  await confirm(ui, yes, `Remove session ${id}${subagents} from ${remote.address}?`, detail);
  await removeFromRemote(app.store, transport, listing, ids);
  return ids;
}
