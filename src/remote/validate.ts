import { CoppiceError } from "../core/errors.ts";
import { oneLine, shortId } from "../core/text.ts";
import { decodeMessage } from "../store/format/decode.ts";
import { FILES, GIT_MODES, storedPath, workspacePath } from "../store/format/layout.ts";
import { readCommit } from "../store/git/commit.ts";
import type { ObjectReader } from "../store/git/object.ts";
import { BRANCHES, isValidRef } from "../store/git/refs.ts";
import { asFile, FOLDER_MODE, findInTree, readTree } from "../store/git/tree.ts";
import type { Tips } from "./layout.ts";
import { checkLimit } from "./limits.ts";

const BLOB_TRAILER = /^(?:Full-Text: |Attachment: .*"path":")(attachments\/[^"\n]*)/gm;

export function refusal(problem: string): CoppiceError {
  return new CoppiceError("damaged", `It is not a valid session: ${problem}`, { hint: "Nothing was pulled." });
}

export function validateRefs(tips: Tips): void {
  const names = [...tips.keys()];
  if (!names.some((ref) => ref.startsWith(BRANCHES))) throw refusal("it has no branch");
  const folded = names.map((ref) => `${ref.toLowerCase()}/`).sort();
  for (const ref of names) {
    checkLimit("nameBytes", Buffer.byteLength(ref.replace(/^refs\/\w+\//, "")));
    if (!isValidRef(ref)) throw refusal(`${oneLine(ref, 80)} is no valid name`);
  }
  const clash = folded.find((ref, at) => folded[at + 1]?.startsWith(ref));
  if (clash) throw refusal(`two of its branches are named like ${oneLine(clash.slice(0, -1), 80)}`);
}

/** Checks what git's fsck does not: the format's version, the layout of the trees, and what the trailers point to. */
export function validateCommits(objects: ObjectReader, commits: string[]): void {
  const counts = new Map<string, number>();
  /** A few small trees can name each other so as to unfold into billions of paths. */
  const countPaths = (tree: string, depth: number, inFiles: boolean): number => {
    checkLimit("depth", depth);
    const key = `${tree} ${depth} ${inFiles}`;
    let count = counts.get(key) ?? 0;
    if (count > 0) return count;
    for (const [name, { mode, oid }] of readTree(objects, tree)) {
      if (inFiles && !isStoredName(name)) throw refusal(`it has a file named ${oneLine(name, 80)}`);
      if (mode === FOLDER_MODE) count += countPaths(oid, depth + 1, inFiles || (depth === 0 && name === FILES));
      else if (!Object.values(GIT_MODES).includes(mode))
        throw refusal(`${oneLine(name, 80)} is neither file nor folder`);
      checkLimit("paths", ++count);
    }
    counts.set(key, count);
    return count;
  };
  for (const commit of commits) {
    decodeMessage(objects, commit);
    const { tree, message } = readCommit(objects, commit);
    countPaths(tree, 0, false);
    for (const [, path = ""] of message.slice(message.lastIndexOf("\n\n")).matchAll(BLOB_TRAILER)) {
      // An attachment is read by the id in its path, which must not lead to a blob of some other session.
      const oid = asFile(findInTree(objects, tree, path))?.oid;
      if (oid !== path.replace(/^attachments|\/|\..*/g, ""))
        throw refusal(`commit ${shortId(commit)} lacks its attachment`);
    }
  }
}

/** Whether the store could have written this name. Others may stand for `..`. */
function isStoredName(name: string): boolean {
  try {
    return storedPath(workspacePath(name)) === `${FILES}/${name}`;
  } catch {
    return false;
  }
}
