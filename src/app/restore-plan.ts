import { join } from "node:path";
import { type FileChange, sameContent } from "../core/files.ts";
import type { Entry } from "../core/message.ts";
import type { Session } from "../store/session.ts";
import { reasonToSkip, TOO_LARGE } from "../workspace/capture/skip.ts";
import { checkPath, fileStatter, readContent } from "../workspace/files.ts";
import { MAX_STORED_BYTES } from "../workspace/options.ts";
import { gitFolderTest } from "../workspace/paths.ts";
import type { Environment } from "./app.ts";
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
export async function planRestore(session: Session, to: string, root: string, env: Environment): Promise<RestorePlan> {
  const files = new FileHistory(session.history, [...session.tips(), to]);
  const atPrompt = (): Map<string, null> => new Map();
  const [expected, wanted] = [files.at(session.head, atPrompt), files.at(to, atPrompt)];
  const target = session.history.entry(to).message;
  const notCaptured = notCapturedBetween(files.line(session.head), files.line(to));
  const plan: RestorePlan = { writes: [], unrecorded: [], leftAlone: [], notCaptured };
  const [statFile, isInGit] = [fileStatter(root), gitFolderTest(root)];

  for (const [path, after] of [...wanted].sort(([a], [b]) => (a < b ? -1 : 1))) {
    if (!isPlain(path) || isInGit(path)) {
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
    const reason = !isStored && before && (await reasonToSkip(root, env, drift));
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

function isPlain(path: string): boolean {
  try {
    checkPath(path);
    return true;
  } catch {
    return false;
  }
}

function notCapturedBetween(from: Entry[], to: Entry[]): string[] {
  const shared = new Set(from);
  const between = [...to.filter((entry) => !shared.delete(entry)), ...shared];
  return [...new Set(between.flatMap(({ message }) => ("notCaptured" in message && message.notCaptured) || []))];
}
