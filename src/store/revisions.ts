import { CoppiceError } from "../core/errors.ts";
import { headline } from "../core/headline.ts";
import { shortId } from "../core/text.ts";
import { peel } from "./git/commit.ts";
import { BRANCHES, TAGS } from "./git/refs.ts";
import type { Session } from "./session.ts";

/** The commit that a branch, tag, id, id prefix or `HEAD` names, with any `~n` and `^n` after it. */
export function resolveRevision(session: Session, revision: string): string {
  const [, name = "", steps = ""] = /^(.*?)((?:[~^]\d*)*)$/s.exec(revision.trim()) ?? [];
  let commit: string | undefined = resolveName(session, name);
  for (const [, operator, digits] of steps.matchAll(/([~^])(\d*)/g)) {
    const count = digits ? Number(digits) : 1;
    const [times, parent] = operator === "~" ? [count, 0] : [Math.min(count, 1), count - 1];
    for (let step = 0; commit && step < times; step++) commit = session.history.entry(commit).parents[parent];
  }
  if (commit) return commit;
  throw new CoppiceError("not-found", `There is no ${JSON.stringify(revision)} in this session`, {
    hint: "`coppice tree` shows its commits and branches.",
  });
}

function resolveName(session: Session, name: string): string | undefined {
  const { refs, objects } = session.repository;
  if (name.toUpperCase() === "HEAD") return session.head;
  const ref = refs.read(BRANCHES + name) ?? refs.read(TAGS + name);
  if (ref) return peel(objects, ref);
  if (!/^[0-9a-f]{4,40}$/i.test(name)) return undefined;

  // Packs shared with a relative hold commits that are not this session's.
  const tips = session.tips();
  const matches = objects
    .list(name.toLowerCase())
    .filter((oid) => objects.read(oid).type === "commit" && session.history.contains(tips, oid));
  if (matches.length < 2) return matches[0];
  const lines = matches.map((oid) => `\n  ${shortId(oid)}  ${headline(session.history.entry(oid).message, 60)}`);
  throw new CoppiceError("ambiguous", `${name} matches several commits:${lines.join("")}`, {
    hint: "Give more of the id.",
  });
}
