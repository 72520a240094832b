import { CoppiceError, hasCode } from "../../core/errors.ts";
import type { Entry } from "../../core/message.ts";
import { shortId } from "../../core/text.ts";
import { FORK_MARK, findRefName } from "../../store/ref-names.ts";
import type { Session } from "../../store/session.ts";
import type { Store } from "../../store/store.ts";
import { familyOf } from "../sessions/lineage.ts";
import { findRevision } from "./undo.ts";

const MOST_PATHS = 30;

/** A commit to merge or cherry-pick. */
export interface Source {
  session: Session;
  commit: string;
  /** For people and the model: `branch retry`. */
  label: string;
}

/** Finds `REV` here, else a related `SESSION`, `SESSION:REV`, or a commit id that only a relative has. */
export function findSource(store: Store, session: Session, typed: string): Source {
  const forked = typed.startsWith(FORK_MARK) ? typed.slice(FORK_MARK.length) : "";
  const here = store.has(forked) ? undefined : unlessAbsent(() => sourceIn(session, typed));
  if (here) return here;

  const family = familyOf(store, session.id).flatMap(({ item }) => (item.name === undefined ? [] : item.id));
  const inRelative = (reference: string, revision?: string): Source => {
    const other = store.open(store.find(reference));
    if (!family.includes(other.id)) {
      throw new CoppiceError("usage", `Session ${other.id} is not related to this one`, {
        hint: "`lineage` lists those that are.",
      });
    }
    other.settle();
    const { commit } = sourceIn(other, revision ?? "HEAD");
    return { session: other, commit, label: `session ${other.id} (${JSON.stringify(other.name())})` };
  };
  const colon = typed.lastIndexOf(":");
  let found = unlessAbsent(() => inRelative(store.has(forked) ? forked : typed));
  if (colon > 0) found ??= unlessAbsent(() => inRelative(typed.slice(0, colon), typed.slice(colon + 1)));
  if (/^[0-9a-f]{7,40}$/i.test(typed)) for (const id of family) found ??= unlessAbsent(() => inRelative(id, typed));
  if (found) return found;
  throw new CoppiceError("not-found", `There is no branch, commit or related session ${JSON.stringify(typed)}`, {
    hint: "`tree --family` shows them.",
  });
}

/** Tells the model that what these messages did to files did not come along. Undefined if they did nothing. */
export function filesCaveat({ history }: Session, entries: Entry[]): string | undefined {
  const results = entries.filter(({ message }) => message.kind === "tool");
  const changes = results.flatMap(({ commit, parents }) => history.changes(parents[0], commit));
  const paths = [...new Set(changes.map(({ path }) => JSON.stringify(path)))];
  if (paths.length === 0) return undefined;
  const more = paths.length > MOST_PATHS ? ` and ${paths.length - MOST_PATHS} more` : "";
  return `Only the conversation was brought here. The changes made there to ${paths.slice(0, MOST_PATHS).join(", ")}\
${more} may not be in the workspace.`;
}

function sourceIn(session: Session, typed: string): Source {
  const commit = findRevision(session, typed);
  const branch = findRefName(session.branches().keys(), typed);
  return { session, commit, label: branch ? `branch ${branch}` : `commit ${shortId(commit)}` };
}

function unlessAbsent(find: () => Source): Source | undefined {
  try {
    return find();
  } catch (error) {
    if (hasCode(error, "not-found")) return undefined;
    throw error;
  }
}
