import { type FileChange, type FileContent, type FileState, sameContent } from "../../core/files.ts";
import { type Entry, type EntryOf, isKind } from "../../core/message.ts";
import type { Snapshot } from "../../core/snapshot.ts";
import { oneLine, shortId } from "../../core/text.ts";
import type { Session } from "../../store/session.ts";
import { reasonToSkip } from "../../workspace/capture/skip.ts";
import type { Checkout } from "../../workspace/checkout.ts";
import { covers } from "../../workspace/snapshot.ts";
import type { App } from "../app.ts";
import { FileHistory, isByAgent, type Recorded, recordedChanges } from "../files/file-history.ts";
import { isRestorable } from "../files/restore-plan.ts";
import type { Interaction } from "../interaction.ts";

const MOVES_HEAD = /\bgit\b.*\b(commit|checkout|switch|merge|rebase|reset|pull|cherry-pick|revert|am)\b/s;

/** The original's workspace at one moment: a commit, and the files that differ from it. */
interface Moment {
  commit: string | undefined;
  files: Map<string, FileContent | null>;
}

export interface Interlude {
  edits: FileChange[];
  /** Where the user moved the repository's HEAD. */
  movedTo?: string;
}

export interface ReplayPlan {
  conversation: Entry[];
  /** `files` go on top of the commit or, with `copies`, on top of a copy of the workspace as it is now. */
  start: { time: number; commit?: string; branch?: string; copies: boolean; files: FileState[] };
  /** What the user did to the workspace before each approval and each prompt but the first, by its commit. */
  interludes: Map<string, Interlude>;
}

/** Works out the workspace that the original began in, and what its user changed between turns. */
export async function planReplay(
  app: App,
  ui: Interaction,
  session: Session,
  first: EntryOf<"user">,
  repository: Checkout | undefined,
): Promise<ReplayPlan> {
  const conversation = session.history.conversation(session.head);
  const history = new FileHistory(app.store, session);
  const usable = (files: Moment["files"]): Moment["files"] =>
    new Map([...files].filter(([path]) => isRestorable(path)));
  let moment = await startOf(ui, first, history, repository);
  moment.files = usable(moment.files);
  const files = Array.from(moment.files, ([path, content]) => ({ path, content }));
  const copies = !moment.commit && !(repository && history.snapshotAt(first.commit));
  const start = {
    time: first.message.time,
    commit: moment.commit,
    copies,
    branch: first.message.workspaceBranch,
    files,
  };

  const turns = turnsOf(conversation, recordedChanges(session.history, conversation));
  const interludes = new Map<string, Interlude>();
  for (const [at, { prompt, workspaceCommit, changes }] of turns.entries()) {
    const previous = turns[at - 1];
    if (previous) {
      const isHere = !workspaceCommit || (await repository?.has(workspaceCommit));
      const snapshot = repository && isHere ? history.snapshotAt(prompt.commit) : undefined;
      const next = snapshot
        ? fromSnapshot(app.workspace, moment, workspaceCommit, snapshot)
        : { commit: moment.commit, files: usable(new Map([...moment.files, ...asFound(previous.changes, changes)])) };
      const edits = await editsBetween(app, repository, moment, next);
      const byUser = next.commit !== moment.commit && !previous.mayHaveMovedHead;
      interludes.set(prompt.commit, { edits, movedTo: byUser ? next.commit : undefined });
      moment = next;
    }
    for (const { path, after, entry } of changes)
      if (isByAgent(entry) && isRestorable(path)) moment.files.set(path, after);
  }
  return { conversation, start, interludes };
}

async function startOf(
  ui: Interaction,
  { commit: prompt, message }: EntryOf<"user">,
  history: FileHistory,
  repository: Checkout | undefined,
): Promise<Moment> {
  const snapshot = history.snapshotAt(prompt);
  const began = message.workspaceCommit;
  const known = new Map([...history.at(prompt), ...(snapshot?.files ?? [])]);
  const warn = (text: string): void => ui.notice(text, "warning");
  if (snapshot && (snapshot.omitted.length > 0 || !snapshot.complete)) {
    warn(
      `The replay lacks uncommitted files that are sensitive or past the limit: ${oneLine(snapshot.omitted.join(", "), 200) || "all untracked ones"}`,
    );
  }
  if (repository && (began ? await repository.has(began) : snapshot)) {
    if (snapshot) return { commit: began, files: snapshot.files };
    warn("The uncommitted changes of the original's start are not on this machine, except in files that it changed.");
    return { commit: began, files: known };
  }
  const commit = await repository?.commitBefore(message.time);
  if (!commit) {
    const lack = repository ? "has no commit" : "is not a git repository";
    warn(
      `This workspace ${lack}, so the replay runs in a copy of it as it is now, with the original's changes taken back.`,
    );
  } else if (began) {
    warn(
      `The original began at commit ${oneLine(shortId(began), 8)}, which this repository lacks, so the replay starts from ${shortId(commit)}. For an exact start, fetch that commit and replay again.`,
    );
  } else warn(`The original does not say at which commit it began, so the replay starts from ${shortId(commit)}.`);
  return { commit, files: known };
}

interface Turn {
  /** Or an approval, which starts a turn too. */
  prompt: Entry;
  workspaceCommit: string | undefined;
  /** Up to the next prompt. */
  changes: Recorded[];
  mayHaveMovedHead: boolean;
}

function turnsOf(conversation: Entry[], changes: Recorded[]): Turn[] {
  const turns: Turn[] = [];
  const turnOf = new Map<Entry, Turn | undefined>();
  for (const entry of conversation) {
    if (isKind(entry, "user") || (isKind(entry, "approval") && turns.length > 0)) {
      const { workspaceCommit } = isKind(entry, "user") ? entry.message : (turns.at(-1) ?? {});
      turns.push({ prompt: entry, workspaceCommit, changes: [], mayHaveMovedHead: false });
    }
    const turn = turns.at(-1);
    turnOf.set(entry, turn);
    if (turn && isKind(entry, "assistant")) {
      turn.mayHaveMovedHead ||= (entry.message.toolCalls ?? []).some(
        (call) => call.name === "task" || MOVES_HEAD.test(call.arguments),
      );
    }
  }
  for (const change of changes) turnOf.get(change.entry)?.changes.push(change);
  return turns;
}

/** Without a snapshot, the user's edits show only where their commands made them, or the agent came upon them. */
function asFound(previous: Recorded[], current: Recorded[]): [string, FileContent | null][] {
  const found = current.filter(({ entry }) => isByAgent(entry)).reverse();
  return [
    ...previous.map(({ path, after }): [string, FileContent | null] => [path, after]),
    ...found.map(({ path, before }): [string, FileContent | null] => [path, before]),
  ];
}

/** A file that the snapshot could not see is taken to be as it was. */
function fromSnapshot(workspace: string, last: Moment, commit: string | undefined, snapshot: Snapshot): Moment {
  return {
    commit,
    files: new Map([...[...last.files].filter(([path]) => !covers(snapshot, workspace, path)), ...snapshot.files]),
  };
}

async function editsBetween(
  app: App,
  repository: Checkout | undefined,
  from: Moment,
  to: Moment,
): Promise<FileChange[]> {
  const committed = (await repository?.changedBetween(from.commit, to.commit)) ?? [];
  const paths = [...new Set([...from.files.keys(), ...to.files.keys(), ...committed.filter(isRestorable)])];
  const whole = async ({ commit, files }: Moment): Promise<Moment["files"]> => {
    const clean = await repository?.filesAt(
      commit,
      paths.filter((path) => !files.has(path)),
    );
    return new Map([...(clean ?? []), ...files]);
  };
  const [old, next] = [await whole(from), await whole(to)];
  const edits: FileChange[] = [];
  for (const path of paths) {
    const edit = { path, before: old.get(path) ?? null, after: next.get(path) ?? null };
    if (sameContent(edit.before, edit.after)) continue;
    // A file that came to be ignored drops out of the snapshots without having been deleted.
    const mayBeIgnored = !edit.after && from.files.has(path) && !to.files.has(path);
    if (!mayBeIgnored || (await reasonToSkip(app.workspace, app.env, edit)) !== "ignored") edits.push(edit);
  }
  return edits;
}
