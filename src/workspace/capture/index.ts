import { type FileChange, type FileContent, sameContent } from "../../core/files.ts";
import type { ToolOutcome } from "../../core/tool.ts";
import { fileStatter } from "../files.ts";
import type { Environment } from "../options.ts";
import { gitFolderTest, isSensitive, within } from "../paths.ts";
import { isOwnTemporary } from "../temporary.ts";
import { cleanContents } from "./baseline.ts";
import { type Allowance, type Copy, copyFiles, signatureOf } from "./copies.ts";
import { watchIgnored } from "./ignored.ts";
import { ALLOWANCE, captureFailure, holdsHome } from "./skip.ts";
import { covers, Survey } from "./survey.ts";

export type Captured = Pick<ToolOutcome, "changes" | "notCaptured">;

const MAX_NOTES = 50;
const IN_HOME: Allowance = { files: 0, bytes: 0, reason: "files of a home folder are not copied ahead of a command" };

/** Copies from the last command in each recent workspace, so that only what has changed since is read again. */
const remembered = new Map<string, Map<string, Copy>>();

function copyAhead(root: string, env: Environment, paths: Iterable<string>): Map<string, Copy> {
  const copies = copyFiles(root, paths, holdsHome(root, env) ? IN_HOME : ALLOWANCE, remembered.get(root));
  remembered.delete(root);
  remembered.set(root, copies);
  for (const old of [...remembered.keys()].slice(0, -4)) remembered.delete(old);
  return copies;
}

/** Folders whose earlier state is not known, each with a note. */
async function unknownFolders(before: Survey, after: Survey): Promise<Map<string, string>> {
  const unknown = new Map(before.gaps);
  for (const [folder, baseline] of before.baselines) {
    if (after.baselines.has(folder) || (await baseline.tracked).complete) continue;
    unknown.set(folder, after.gaps.get(folder) ?? `${folder || "."}: its repository was removed, moved or ignored`);
  }
  return unknown;
}

/** The earlier content of files that git had found clean. */
async function fromGit(after: Survey, paths: string[]): Promise<Map<string, FileContent | string>> {
  const contents = new Map<string, FileContent | string>();
  for (const [folder, baseline] of after.baselines) {
    const entries = paths.flatMap((path) => {
      const entry = after.indexed.get(path);
      return entry?.folder === folder && !isSensitive(path) ? [[path.slice(folder.length), entry] as const] : [];
    });
    if (entries.length === 0) continue;
    for (const [path, content] of await cleanContents(baseline, new Map(entries))) contents.set(folder + path, content);
  }
  return contents;
}

function summarise(changes: FileChange[], notes: string[]): Captured {
  const all = [...new Set(notes)];
  const notCaptured =
    all.length > MAX_NOTES ? [...all.slice(0, MAX_NOTES), `.: ${all.length - MAX_NOTES} more are not captured`] : all;
  changes.sort((a, b) => (a.path < b.path ? -1 : 1));
  return { ...(changes.length > 0 && { changes }), ...(notCaptured.length > 0 && { notCaptured }) };
}

async function begin(root: string, env: Environment): Promise<() => Promise<Captured>> {
  const started = Date.now();
  const before = await Survey.of(root, env);
  const isInGit = gitFolderTest(root);
  const sessions = env.COPPICE_HOME && within(root, env.COPPICE_HOME);
  const isUsers = (path: string): boolean =>
    !isInGit(path) && !isOwnTemporary(`${root}/${path}`) && !(sessions && path.startsWith(`${sessions}/`));
  const copies = copyAhead(root, env, before.files);
  const changedIgnored = watchIgnored(root, before.ignored);

  return async () => {
    const after = await Survey.of(root, env, before);
    const unknown = await unknownFolders(before, after);
    const notes = [...unknown.values(), ...after.gaps.values()];
    const statFile = fileStatter(root);
    const isUntouched = (path: string): boolean => {
      const copy = copies.get(path);
      if (copy?.signature === "") return false;
      const stats = statFile(path);
      if (!copy || !stats) return !copy && !stats;
      return (copy.settled || typeof copy.content === "string") && copy.signature === signatureOf(stats);
    };
    const suspects = [...before.files].filter((path) => !isUntouched(path) || path.includes("\ufffd"));
    const fresh: string[] = [];
    for (const path of after.files) {
      if (before.files.has(path) || covers(unknown, path)) continue;
      if (after.indexed.has(path) || !covers(before.ignored, path)) fresh.push(path);
      else if ((statFile(path)?.ctimeMs ?? 0) >= started) notes.push(`${path}: ignored`);
    }
    const paths = [...suspects, ...fresh].filter(isUsers);
    const clean = await fromGit(after, fresh);
    const current = copyFiles(root, paths, ALLOWANCE);

    const changes: FileChange[] = [];
    for (const path of paths) {
      const old = (before.files.has(path) ? copies.get(path)?.content : clean.get(path)) ?? null;
      const next = current.get(path)?.content ?? null;
      if (isSensitive(path)) notes.push(`${path}: sensitive`);
      else if (typeof old === "string" || typeof next === "string") {
        if (copies.get(path)?.signature !== (current.get(path)?.signature || null))
          notes.push(`${path}: ${typeof old === "string" ? old : next}`);
      } else if (!next && path.includes("\ufffd")) notes.push(`${path}: its name is not UTF-8`);
      else if (!sameContent(old, next) && (after.files.has(path) || !covers(after.ignored, path)))
        changes.push({ path, before: old, after: next });
    }
    const ignored = changedIgnored(after.ignored).filter(isUsers);
    return summarise(changes, [...notes, ...ignored.map((path) => `${path || "."}: ignored`)]);
  };
}

/** Notes the state of the workspace, and returns a function that tells what has changed since. Neither rejects. */
export async function beginCapture(root: string, env: Environment): Promise<() => Promise<Captured>> {
  const failed = (error: unknown): Captured => ({ notCaptured: [`.: ${captureFailure(error)}`] });
  try {
    const finish = await begin(root, env);
    return () => finish().catch(failed);
  } catch (error) {
    return async () => failed(error);
  }
}
