import { CoppiceError } from "../core/errors.ts";
import { BRANCHES, isValidRef } from "./git/refs.ts";

/** Marks where a fork left its parent. Such a branch is never written to. */
export const FORK_MARK = "fork/";

/** A ref is a file, and its lock file needs room for a suffix. */
const LONGEST_BYTES = 200;
/** What git forbids, what Windows forbids in a file name, and what is invisible. */
const UNFIT = /(?:[\s\p{Cc}\p{Cs}\p{Bidi_Control}~^:?*[\]\\"<>|]|@\{|\.{2,})+/gu;

/** A name as a person typed it, with what cannot be in a ref turned into dashes. It may come out empty. */
export function tidyRefName(typed: string): string {
  const parts = typed.normalize("NFC").replace(UNFIT, "-").split("/");
  const tidy = (part: string): string =>
    part
      .replace(/-{2,}/g, "-")
      .replace(/^[-.]+|(?<![-.])[-.]+$/g, "")
      .replace(/\.lock$/, "-lock");
  return parts.map(tidy).filter(Boolean).join("/");
}

/** The name for a new branch or tag. */
export function newRefName(typed: string): string {
  const refuse = (reason: string): CoppiceError =>
    new CoppiceError("usage", `${JSON.stringify(typed.slice(0, 60))} cannot be a name: ${reason}`, {
      hint: "Pick another, such as `retry-with-cache`.",
    });
  const name = tidyRefName(typed);
  if (Buffer.byteLength(name) > LONGEST_BYTES) throw refuse(`it is longer than ${LONGEST_BYTES} bytes`);
  if (/^(head|@|[0-9a-f]{40}|refs\/.*)$/i.test(name)) throw refuse("git would take it for something else");
  if (`${name.toLowerCase()}/`.startsWith(FORK_MARK)) throw refuse(`${FORK_MARK} is kept for the marks of forks`);
  if (!isValidRef(BRANCHES + name)) throw refuse("it has no letter or digit");
  return name;
}

/** The one of `names` that a person means, who may have typed it as they did before it was tidied. */
export function findRefName(names: Iterable<string>, typed: string): string | undefined {
  const all = [...names];
  // `main~1` is a revision, though it tidies to the name `main-1`.
  const tidied = /[~^]\d*$/.test(typed.trim()) ? undefined : tidyRefName(typed).toLowerCase();
  return all.find((name) => name === typed) ?? all.find((name) => name.toLowerCase() === tidied);
}
