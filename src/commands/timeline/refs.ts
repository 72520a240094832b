// What `branch` and `tag` share.

import { createRef } from "../../app/timeline/branches.ts";
import { describeEntry } from "../../app/timeline/tree.ts";
import { findRevision } from "../../app/timeline/undo.ts";
import { hasCode } from "../../core/errors.ts";
import { shortId } from "../../core/text.ts";
import type { Session } from "../../store/session.ts";
import type { Arguments, Options } from "../command.ts";
import { bold, dim, table, yellow } from "../style.ts";

export const NAME_ARGUMENT = {
  name: { describe: "A name, which may be several words; or one word and a REV", optional: true, rest: "list" },
} as const satisfies Arguments;

export const AT_OPTION = {
  at: { type: "string", describe: "The commit; by default the present one" },
} as const satisfies Options;

export interface Ref {
  name: string;
  commit: string;
  active?: boolean;
  text: string;
}

export function refOf(session: Session, name: string, commit: string): Ref {
  return { name, commit, text: describeEntry(session.history.entry(commit), 80) };
}

/** Of two words, the second is a REV if it names one, as in git. */
export function createFromWords(session: Session, kind: "branch" | "tag", words: string[], at?: string): Ref {
  const [first = "", second = ""] = words;
  const named = at === undefined && words.length === 2 ? revisionIfAny(session, second) : undefined;
  const commit = named ?? findRevision(session, at ?? "HEAD");
  return refOf(session, createRef(session, kind, named ? first : words.join(" "), commit), commit);
}

export function renderRefs(refs: Ref[]): string {
  return table(
    refs.map(({ name, commit, active, text }) => [
      active ? bold(`* ${name}`) : `  ${name}`,
      yellow(shortId(commit)),
      dim(text),
    ]),
  );
}

function revisionIfAny(session: Session, word: string): string | undefined {
  try {
    return session.resolve(word);
  } catch (error) {
    // What can only be meant as a REV must not quietly become part of the name.
    if (hasCode(error, "not-found") && !/[~^]\d*$|^[0-9a-f]{7,40}$/.test(word)) return undefined;
    throw error;
  }
}
