// What the commands that move share.

import type { Prompt } from "../../app/chat/chat.ts";
import type { Choice } from "../../app/interaction.ts";
import { type Destination, goTo } from "../../app/timeline/branches.ts";
import { describeCommit, describeEntry, milestones } from "../../app/timeline/tree.ts";
import { headline } from "../../core/headline.ts";
import type { Entry, Kind } from "../../core/message.ts";
import { shortId } from "../../core/text.ts";
import type { Session } from "../../store/session.ts";
import type { CommandContext, Options } from "../command.ts";
import { formatAge } from "../quantities.ts";

export const FILES_OPTION = {
  files: { type: "flag", describe: "Also restore the files that the agent changed; asks first" },
} as const satisfies Options;

export interface Arrival {
  branch: string;
  head: string;
  /** With `--files`, those that were written or removed. */
  restored?: string[];
}

export interface Trip {
  /** Asked for last, since a restore may first save hand edits on the branch that is left. */
  to(): Destination;
  /** The commit to restore files to. */
  filesAt?: string;
  draft?: Prompt;
}

/** The session, with no run under way, so that its head stays where it is. */
export async function stillSession(context: CommandContext): Promise<Session> {
  const session = await context.session();
  await context.chat.close();
  return session;
}

export async function travel(context: CommandContext, { to, filesAt, draft }: Trip): Promise<Arrival> {
  const restored = filesAt === undefined ? undefined : await restore(context, filesAt);
  return context.chat.move((session) => {
    goTo(context.app.store, session, to());
    return { ...positionOf(session), restored };
  }, draft);
}

export async function restore({ chat, yes }: CommandContext, to: string, staying?: boolean): Promise<string[]> {
  const { restoreFiles } = await import("../../app/files/restore.ts");
  return (await restoreFiles(chat, { to, yes, staying })).paths;
}

export function positionOf({ branch, head }: Session): Arrival {
  return { branch, head };
}

export function renderArrival({ branch, head }: Arrival): string {
  return `On ${branch} at ${shortId(head)}.`;
}

/** A turn by its first message, for a sentence. */
export function titleOf(entry: Entry): string {
  return entry.message.kind === "user" ? headline(entry.message, 120) : describeEntry(entry, 120);
}

/** The active branch's messages of these kinds, oldest first. Each is read when it is shown. */
export function choicesOf({ app }: CommandContext, session: Session, kinds: Kind[]): Choice<string>[] {
  return milestones(app.store, session, kinds).map(({ commit, time }) => ({
    value: commit,
    id: shortId(commit),
    detail: formatAge(time),
    get label(): string {
      return describeCommit(session, commit, 120).replace(/^user: /, "");
    },
  }));
}

/** What was picked in a shell's terminal is edited in the chat. */
export async function chatIfInShell(context: CommandContext, draft?: Prompt): Promise<void> {
  if (context.surface === "shell" && process.stdout.isTTY) await context.frontEnds.chat(context, { draft });
}
