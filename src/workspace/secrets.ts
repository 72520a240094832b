import { literalPattern } from "../core/text.ts";
import { withoutGitRedirects } from "./git.ts";
import type { Environment, WorkspaceOptions } from "./options.ts";

export const MASK = "[masked key]";

/** Longest first. A short value is a stand-in such as `ollama`, and masking it would garble ordinary text. */
function keysOf(options: WorkspaceOptions): string[] {
  const { variables, values } = options.secrets;
  const keys = [...values, ...variables.map((name) => options.env[name] ?? "")].map((key) => key.trim());
  return keys.filter((key) => key.length >= 8).sort((a, b) => b.length - a.length);
}

function anyOf(keys: string[]): RegExp {
  return new RegExp(keys.map(literalPattern).join("|") || "(?!)", "g");
}

export function mask(options: WorkspaceOptions, text: string): string {
  return text.replace(anyOf(keysOf(options)), MASK);
}

/** Masks text that comes in pieces, holding back whatever may be the start of a key until `last`. */
export function streamMasker(options: WorkspaceOptions): (chunk: string, last?: boolean) => string {
  const keys = keysOf(options);
  const pattern = anyOf(keys);
  let held = "";
  return (chunk, last) => {
    const text = held + chunk;
    let cut = last ? text.length : Math.max(0, text.length - (keys[0]?.length ?? 0));
    const opensKey = (key: string): boolean => key.length > text.length - cut && key.startsWith(text.slice(cut));
    const matches = [...text.matchAll(pattern)];
    // The end of one key may look like the start of another.
    const splitsKey = (match: RegExpExecArray): boolean => match.index < cut && cut < match.index + match[0].length;
    while (cut < text.length && (!keys.some(opensKey) || matches.some(splitsKey))) cut++;
    held = text.slice(cut);
    return text.slice(0, cut).replace(pattern, MASK);
  };
}

/** The environment of child processes: no key under any name, and nothing that redirects git. */
export function childEnvironment(options: WorkspaceOptions): Environment {
  const keys = keysOf(options);
  return Object.fromEntries(
    Object.entries(withoutGitRedirects(options.env)).filter(
      ([name, value]) => !options.secrets.variables.includes(name) && !keys.some((key) => value?.includes(key)),
    ),
  );
}
