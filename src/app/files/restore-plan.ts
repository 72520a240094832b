import { join } from "node:path";
import { type FileChange, type FileContent, sameContent } from "../../core/files.ts";
import { GIT_MODES, type StoredFile } from "../../store/format/layout.ts";
import type { Session } from "../../store/session.ts";
import { reasonToSkip, TOO_LARGE } from "../../workspace/capture/skip.ts";
import { checkPath, fileStatter, readContent } from "../../workspace/files.ts";
import { MAX_STORED_BYTES } from "../../workspace/options.ts";
import { gitFolderTest } from "../../workspace/paths.ts";
import { committedFiles, covers } from "../../workspace/snapshot.ts";
import type { App, Environment } from "../app.ts";
import { FileHistory } from "./file-history.ts";

export interface RestorePlan {
  /** From what is on disk to what was there at the target. */
  writes: (FileChange & { editedByHand: boolean })[];
  /** From what the session's head would restore to what is on disk. */
  unrecorded: FileChange[];
  /** Each as `path: reason`. */
  leftAlone: string[];
  notCaptured: string[];
}

/** Only reads. */
export async function planRestore(
  { store, env }: App,
  session: Session,
  to: string,
  root: string,
): Promise<RestorePlan> {
  const files = new FileHistory(store, session, to);
  const stateAt = async (commit: string): Promise<Map<string, FileContent | null>> =>
    files.at(commit, await cleanTest(files, commit, root, env));
  const [expected, wanted] = await Promise.all([stateAt(session.head), stateAt(to)]);
  const target = session.history.entry(to).message;
  const notCaptured = files.notCapturedBetween(session.head, to);
  const plan: RestorePlan = { writes: [], unrecorded: [], leftAlone: [], notCaptured };
  const [statFile, isInGit] = [fileStatter(root), gitFolderTest(root)];

  for (const [path, after] of [...wanted].sort(([a], [b]) => (a < b ? -1 : 1))) {
    if (!isRestorable(path) || isInGit(path)) {
      plan.leftAlone.push(`${path}: outside the workspace or inside .git`);
      continue;
    }
    const stats = statFile(path);
    if (stats && stats.size > MAX_STORED_BYTES) {
      plan.leftAlone.push(`${path}: what is there cannot be saved first (${TOO_LARGE})`);
      continue;
    }
    const before = stats ? readContent(join(root, path), stats) : null;
    const drift = { path, before: expected.get(path) ?? null, after: before };
    const drifted = !sameContent(drift.before, before);
    const changes = files.changesTo(path);
    const isStored = !drifted || changes.some((change) => sameContent(change.after, before));
    const reason = drifted && before && (await reasonToSkip(root, env, drift));
    if (drifted && !reason) plan.unrecorded.push(drift);
    if (sameContent(before, after)) continue;

    // A hand edit that the agent never saw, made before the prompt, is part of how things were at that prompt.
    const editedAt = stats?.ctimeMs ?? 0;
    const wasThere =
      target.kind === "user" &&
      editedAt < target.time &&
      changes.every(({ entry }) => entry.message.kind === "files" || entry.message.time < editedAt);
    if (reason) plan.leftAlone.push(`${path}: what is there cannot be saved first (${reason})`);
    else if (wasThere && sameContent(drift.before, after)) plan.leftAlone.push(`${path}: edited by hand before then`);
    else plan.writes.push({ path, before, after, editedByHand: drifted && (!isStored || !before) });
  }
  return plan;
}

/** Whether a version of a file is the one in the git commit at which the turn began. */
async function cleanTest(
  files: FileHistory,
  commit: string,
  root: string,
  env: Environment,
): Promise<((path: string, version: StoredFile | null) => boolean) | undefined> {
  const prompt = files.promptAt(commit);
  const snapshot = prompt && files.snapshotAt(prompt.commit);
  const committed = snapshot?.complete && (await committedFiles(root, env, prompt?.message.workspaceCommit));
  if (!snapshot || !committed) return undefined;
  return (path, version) =>
    committed.get(path) === (version ? `${GIT_MODES[version.mode]} blob ${version.blob}` : undefined) &&
    covers(snapshot, root, path);
}

/** Paths in a session may come from anyone. */
export function isRestorable(path: string): boolean {
  try {
    checkPath(path);
    return true;
  } catch {
    return false;
  }
}
