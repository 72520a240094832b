import { describeError, hasCode } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { bestEffort } from "../../store/disk.ts";
import type { Session } from "../../store/session.ts";
import type { App } from "../app.ts";
import type { Chat } from "../chat/chat.ts";
import type { Interaction } from "../interaction.ts";
import { intactContext, intactPosition } from "./recovery.ts";

/** The session with this id, id prefix or name, from any workspace. If its head is lost, at its newest intact state. */
export async function openSession(app: App, ui: Interaction, reference: string): Promise<Session> {
  const session = openIntact(app, ui, app.store.find(reference));
  const noted = app.store.disk.read(restoreNotePath(app, session.id));
  if (noted) {
    const { takeBackInterrupted } = await import("../files/whole-restore.ts");
    bestEffort(() => takeBackInterrupted(app, ui, session, noted));
  }
  return session;
}

/** The session that this workspace continues by default, if it has one of which something is intact. */
export async function latestSession(app: App, ui: Interaction): Promise<Session | undefined> {
  const latest = await withMovedSessions(app, ui, () => app.store.latest(app.workspace));
  return latest && openSession(app, ui, latest.id).catch((error) => warnOfDamage(ui, error));
}

/** Opens the named or else the latest session in the chat, at its last whole turn. Without one, the chat stays fresh. */
export async function continueSession(chat: Chat, reference: string | undefined): Promise<void> {
  const { app, ui } = chat;
  try {
    const session = await (reference === undefined ? latestSession(app, ui) : openSession(app, ui, reference));
    if (session) {
      session.settle();
      // Read now, so that damage is dealt with before anything is drawn or written.
      intactContext(session, ui);
      await chat.open(session);
    }
  } catch (error) {
    warnOfDamage(ui, error);
  }
  const where = reference === undefined ? " in this workspace" : "";
  if (!chat.session) ui.notice(`There is no session to continue${where}; starting a new one.`, "warning");
}

/** Outside the repository, which may have come from anyone. */
export function restoreNotePath({ store }: App, id: string): string {
  return `${store.root}/restoring/${id}`;
}

function openIntact({ store }: App, ui: Interaction, id: string): Session {
  try {
    const session = store.open(id);
    session.history.entry(session.head);
    return session;
  } catch (error) {
    if (!hasCode(error, "damaged")) throw error;
    return store.open(id, intactPosition(id, store.repository(id), ui, error as Error));
  }
}

function warnOfDamage(ui: Interaction, error: unknown): undefined {
  if (!hasCode(error, "damaged")) throw error;
  ui.notice(describeError(error), "warning");
}

/** Gives this workspace the sessions of its project whose folder is gone, and those that never had one here. */
export async function adoptMovedSessions(app: App, ui: Interaction): Promise<void> {
  await withMovedSessions(app, ui, () => app.store.catalogue.entries({ workspace: app.workspace }));
}

/** Reads the catalogue, and again only if that showed sessions to adopt: each reading looks at every repository. */
export async function withMovedSessions<T>(app: App, ui: Interaction, read: () => T | Promise<T>): Promise<T> {
  const first = await read();
  return (await adopt(app, ui)) ? read() : first;
}

async function adopt(app: App, ui: Interaction): Promise<boolean> {
  const { store, workspace } = app;
  const elsewhere = store.catalogue.lastSeen().filter((entry) => entry.marks && entry.workspace !== workspace);
  const homeless = [...new Set(elsewhere.map((entry) => entry.workspace))].filter((folder) => !app.disk.stat(folder));
  if (homeless.length === 0) return false;
  const { placementOf } = await import("./project-identity.ts");
  const placement = await placementOf(app);
  const sameProject = elsewhere.filter(({ marks }) => marks?.some((mark) => placement.marks?.includes(mark)));
  for (const folder of homeless) {
    const moved = sameProject.filter((entry) => entry.workspace === folder);
    for (const { id, background } of moved) store.place(id, { ...placement, background });
    if (moved.length > 0 && folder) {
      ui.notice(`This project was moved from ${folder}; found ${plural(moved.length, "session")} of it.`);
    }
  }
  return sameProject.some((entry) => homeless.includes(entry.workspace));
}
