import { CoppiceError } from "../../core/errors.ts";
import { isUrl, REMOTE_NAME, type Remote, remoteAt } from "../../remote/address.ts";
import { readLedgers } from "../../remote/ledger.ts";
import { Transport } from "../../remote/transport.ts";
import type { Session } from "../../store/session.ts";
import type { App } from "../app.ts";
import type { Chat } from "../chat/chat.ts";
import { type Interaction, pickOne } from "../interaction.ts";
import { remoteGit } from "./remote-git.ts";

export type { Remote };

/** A command's context is one. */
export interface SharingContext {
  app: App;
  ui: Interaction;
  chat: Chat;
  signal: AbortSignal;
  yes: boolean;
  /** Only in a `shell` can git ask for a password. */
  surface: string;
}

const ADD_ONE = "Give a URL or a path, or name one with `coppice remote add NAME URL`.";

export async function namedRemotes(app: App): Promise<Remote[]> {
  const { remotes = {} } = await app.config();
  return Object.entries(remotes).map(([name, url]) => remoteAt(expandHome(app, url), app.home, name));
}

export async function addRemote(app: App, name: string, location: string): Promise<void> {
  if (!REMOTE_NAME.test(name)) {
    throw new CoppiceError("usage", "A remote's name is made of letters, digits, dots, dashes and underscores");
  }
  const { url } = remoteAt(expandHome(app, location), app.workspace);
  const existing = (await namedRemotes(app)).find(({ label }) => label === name);
  if (existing && existing.url !== url) {
    throw new CoppiceError("conflict", `There is a remote ${name} already, at ${existing.address}`, {
      hint: `\`coppice remote remove ${name}\` frees the name.`,
    });
  }
  await app.configure(["remotes", name], url);
}

export async function removeRemote(app: App, name: string): Promise<void> {
  if (!(await namedRemotes(app)).some(({ label }) => label === name)) throw noSuchRemote(name);
  await app.configure(["remotes", name], undefined);
}

/**
 * The remote with this name, URL or path. Without one, it is the remote that the session is shared with, or else the
 * named one; where there are several, the user picks. The project's own remotes are never considered.
 */
export async function findRemote({ app, ui }: SharingContext, reference?: string, session?: Session): Promise<Remote> {
  if (reference === undefined) {
    const named = await namedRemotes(app);
    const used = Array.from(
      session ? readLedgers(session.repository) : [],
      ([key, { address }]) => named.find((remote) => remote.key === key) ?? remoteAt(address, app.home),
    ).filter(({ url }) => isUrl(url) || app.disk.stat(url)?.isDirectory());
    const remotes = used.length > 0 ? used : named;
    if (!remotes[0]) throw new CoppiceError("usage", "No remote was given", { hint: ADD_ONE });
    if (remotes.length === 1) return remotes[0];
    const choices = remotes.map((value) => ({ value, label: value.label, detail: value.address }));
    return pickOne(ui, { title: "Remotes", choices }, "Say which one.");
  }
  if (!REMOTE_NAME.test(reference)) return remoteAt(expandHome(app, reference), app.workspace);
  const named = (await namedRemotes(app)).find(({ label }) => label === reference);
  const path = remoteAt(reference, app.workspace);
  if (!named && !app.disk.stat(path.url)) throw noSuchRemote(reference);
  return named ?? path;
}

export function connect({ app, ui, signal, surface }: SharingContext, remote: Remote): Transport {
  if (!app.saves) throw new CoppiceError("usage", "This chat is in memory only, where git cannot see it");
  const mayPrompt = surface === "shell" && ui.dialogs.confirm !== undefined;
  return new Transport(remote, remoteGit(app, { signal, mayPrompt, progress: (text) => ui.progress(text) }));
}

/** In the chat no shell has done this. */
export function expandHome(app: App, path: string): string {
  return path.replace(/^~(?=\/)/, () => app.env.HOME ?? "~");
}

function noSuchRemote(name: string): CoppiceError {
  return new CoppiceError("not-found", `There is no remote ${JSON.stringify(name)}`, { hint: ADD_ONE });
}
