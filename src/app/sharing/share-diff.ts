import { join } from "node:path";
import { CoppiceError } from "../../core/errors.ts";
import { type FileChange, sameContent } from "../../core/files.ts";
import { plural } from "../../core/text.ts";
import type { Session } from "../../store/session.ts";
import { Checkout } from "../../workspace/checkout.ts";
import { gitPosition } from "../../workspace/index.ts";
import { MAX_STORED_BYTES } from "../../workspace/options.ts";
import { takeSnapshot } from "../../workspace/snapshot.ts";
import { withThrowaway } from "../../workspace/throwaway.ts";
import type { App } from "../app.ts";
import { agentChanges, notCapturedIn } from "../files/file-history.ts";
import type { SharingContext } from "./remotes.ts";
import { type Shared, type ShareOptions, shareSession } from "./share.ts";

export interface DiffToShare {
  title: string;
  /** One for each path. */
  changes: FileChange[];
  /** Each as `path: reason`. */
  notCaptured: string[];
}

export async function workspaceChanges({ workspace, env }: App): Promise<DiffToShare> {
  const [snapshot, { commit }] = await Promise.all([takeSnapshot(workspace, env), gitPosition(workspace, env)]);
  if (!snapshot) {
    throw new CoppiceError("git", "The workspace is not a git project", {
      hint: "Add --agent to share this session's changes.",
    });
  }
  const committed = await withThrowaway(env, async (folder) =>
    (await Checkout.of(workspace, join(folder, "reader"), env))?.filesAt(commit, [...snapshot.files.keys()]),
  );
  const omitted = [...snapshot.omitted, ...(snapshot.complete ? [] : ["."])];
  const changes: FileChange[] = [];
  for (const [path, after] of snapshot.files) {
    const before = committed?.get(path) ?? null;
    if (before && before.data.length > MAX_STORED_BYTES) omitted.push(path);
    else changes.push({ path, before, after });
  }
  const notCaptured = omitted.map((path) => `${path}: sensitive, or past the limit on size`);
  return { title: "Uncommitted changes", changes, notCaptured };
}

/** Each file from how the agent first found it to how it last left it. */
export function sessionChanges({ history, head }: Session): DiffToShare {
  const conversation = history.conversation(head);
  const changes = new Map<string, FileChange>();
  for (const change of agentChanges(history, conversation)) {
    changes.set(change.path, { ...change, before: (changes.get(change.path) ?? change).before });
  }
  return { title: "The agent's changes", changes: [...changes.values()], notCaptured: notCapturedIn(conversation) };
}

/**
 * Pushes the session with one more commit, whose diff is exactly these changes. It is on a side branch, since its
 * parent holds files as they never were at that point of the conversation.
 */
export async function shareDiff(
  context: SharingContext,
  session: Session,
  { title, changes }: DiffToShare,
  options: ShareOptions,
): Promise<Shared & { commit: string }> {
  const real = changes.filter(({ before, after }) => !sameContent(before, after));
  if (real.length === 0)
    throw new CoppiceError("not-found", "There are no changes to share", {
      hint: "`share` pushes the conversation alone.",
    });
  const batch = session.batch();
  const add = (parent: string, text: string, side: "before" | "after"): string =>
    batch.add(
      [parent],
      { kind: "files", text },
      real.map((change) => ({ path: change.path, content: change[side] })),
    );
  const base = add(session.head, "The files before a shared diff", "before");
  const commit = add(base, `${title} to ${plural(real.length, "file")}`, "after");
  session.save(batch);
  const branch = session.createBranch("diff", commit);
  try {
    return { ...(await shareSession(context, session, { ...options, commit })), commit };
  } catch (error) {
    // What was refused or declined must not leave with a later push.
    session.moveBranch(branch, commit, undefined);
    throw error;
  }
}
