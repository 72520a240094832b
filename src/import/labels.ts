// Another tool's bookmarks become tags.
import { hasCode } from "../core/errors.ts";
import { shortId } from "../core/text.ts";
import { TAGS } from "../store/git/refs.ts";
import { newRefName } from "../store/ref-names.ts";
import type { Session } from "../store/session.ts";
import { digest } from "./conversation.ts";

export interface Label {
  name: string;
  commit: string;
}

/** The labels that have been made tags, so that one that was deleted here does not come back. */
const TAGGED = "coppice.labels";
const LONGEST = 48;

export function tagLabels(session: Session, labels: Label[]): void {
  if (labels.length === 0) return;
  const { config, refs } = session.repository;
  const done = new Set(config.read()[TAGGED]?.split(" "));
  const keyOf = ({ name, commit }: Label): string => digest(name, commit).slice(0, 8);
  const fresh = labels.filter((label) => !done.has(keyOf(label)));
  if (fresh.length === 0) return;
  const tags = session.tags();
  const taken = new Set([...session.branches().keys(), ...tags.keys()].map((name) => name.toLowerCase().split("/")[0]));
  for (const label of fresh) {
    done.add(keyOf(label));
    const wanted = tagName(label.name);
    if (tags.get(wanted) === label.commit) continue;
    const name = taken.has(wanted.toLowerCase()) ? `${wanted}-${shortId(label.commit)}` : wanted;
    taken.add(name.toLowerCase());
    refs.update(TAGS + name, undefined, label.commit);
  }
  config.update({ [TAGGED]: [...done].join(" ") });
}

function tagName(label: string): string {
  try {
    return newRefName([...label.replaceAll("/", "-")].slice(0, LONGEST).join(""));
  } catch (error) {
    if (!hasCode(error, "usage")) throw error;
    return "label";
  }
}
