// Writes Coppice's own export back. The same messages in the same places give the same commit ids.

import { Batch } from "../store/batch.ts";
import { BRANCHES, TAGS } from "../store/git/refs.ts";
import { History } from "../store/history.ts";
import { NAME_REF, nameMessage, type Session } from "../store/session.ts";
import type { Placement, Store } from "../store/store.ts";
import { damagedExport } from "./errors.ts";
import type { ExportedSession } from "./format.ts";
import type { Written } from "./write.ts";

export function writeExport(store: Store, exported: ExportedSession, placement: Placement): Written {
  const session = store.has(exported.id) ? store.open(exported.id) : undefined;
  const known = new Set(session?.history.graph(session.tips()).map(({ commit }) => commit));
  const batch = session?.batch() ?? new Batch(store.now);
  const commits = new Map<string, string>();
  const rewritten = (commit: string | undefined): string => {
    const found = commits.get(commit ?? "");
    if (!found) throw damagedExport(`it lacks the commit ${commit ?? "of its active branch"}`);
    return found;
  };
  for (const { commit, parents, message, files } of exported.entries) {
    // Ids change after a commit that stock git wrote, or that was edited in the file.
    const kept = message.kind === "checkpoint" && message.keep ? { keep: commits.get(message.keep) } : {};
    commits.set(commit, known.has(commit) ? commit : batch.add(parents.map(rewritten), { ...message, ...kept }, files));
  }
  const tips = (refs: Record<string, string>): [string, string][] =>
    Object.entries(refs).map(([name, commit]) => [name, rewritten(commit)]);
  const [branches, tags] = [tips(exported.branches), tips(exported.tags)];
  if (!branches.some(([name]) => name === exported.branch)) throw damagedExport("it lacks its active branch");
  const reached = new History(batch.objects).graph(
    [...branches, ...tags].map(([, commit]) => commit),
    (commit) => known.has(commit),
  );

  if (session) {
    if (reached.length > 0) session.save(batch);
    for (const [name, commit] of branches) if (!known.has(commit)) advance(session, name, commit);
    for (const [name, commit] of tags) session.repository.refs.update(TAGS + name, undefined, commit);
    return { session, created: false, added: reached.length };
  }
  const refs = new Map([
    ...branches.map(([name, commit]) => [BRANCHES + name, commit] as const),
    ...tags.map(([name, commit]) => [TAGS + name, commit] as const),
    [NAME_REF, batch.add([], nameMessage(exported.name, exported.entries[0]?.message.time))],
  ]);
  const created = store.install(exported.id, placement, { batch, refs, active: exported.branch });
  return { session: created, created: true, added: reached.length };
}

/** A branch that has gone on here stays, and the export's gets a name beside it. */
function advance(session: Session, name: string, commit: string): void {
  const here = session.branches().get(name);
  const moved = here && session.history.contains([commit], here) && session.moveBranch(name, here, commit);
  if (!moved) session.createBranch(name, commit);
}

/** Whether it was made as a subagent's or a replay, and so is not what its workspace continues. */
export function ranInBackground({ id, entries }: ExportedSession): boolean {
  return entries.some(
    ({ message }) =>
      "lineage" in message && message.session === id && /^(subtask|replay)$/.test(message.lineage?.relation ?? ""),
  );
}
