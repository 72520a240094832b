import { CoppiceError } from "../core/errors.ts";
import type { Command, Option, Options } from "./command.ts";
import { flagOf, usageOf } from "./usage.ts";

/** Every command takes these. */
export const COMMON_OPTIONS: Options = {
  session: { type: "string", short: "s", describe: "An id, id prefix or name; by default the workspace's latest" },
  json: { type: "flag", describe: "Print data for scripts" },
  yes: { type: "flag", short: "y", describe: "Agree to confirmations, and allow the model's edits and commands" },
  help: { type: "flag", short: "h", describe: "Show how to use the command" },
};

export type Values = Record<string, unknown>;

/** `-` and `- fix this` are text; `-x` and `--name=a b` are options. */
const OPTION = /^(-[a-z]+|--[a-z][\w-]*(=.*)?)$/is;

/** Separates options, with their values, from the other words. Gives the indexes of both. */
export function splitWords(words: string[], options: Options): { named: number[]; plain: number[] } {
  const takesValue = Object.entries(options)
    .filter(([, option]) => option.type !== "flag")
    .flatMap(([key, option]) => flagsOf(key, option));
  const named: number[] = [];
  const plain: number[] = [];
  for (let at = 0, open = true; at < words.length; at++) {
    const word = words[at] ?? "";
    if (open && word === "--") open = false;
    else if (!open || !OPTION.test(word)) plain.push(at);
    else {
      named.push(at);
      // In a bundle such as `-cm`, the last letter takes the value.
      const flag = word.startsWith("--") ? word : `-${word.at(-1)}`;
      if (takesValue.includes(flag) && at + 1 < words.length) named.push(++at);
    }
  }
  return { named, plain };
}

/** A shell's words as a command's input, common options included. */
export async function parseWords(name: string, command: Command, words: string[]): Promise<Values> {
  const options = optionsOf(command);
  const { named, plain } = splitWords(words, options);
  const at = (index: number): string => words[index] ?? "";
  return bind(name, command, await parseOptions(name, command, named.map(at)), plain.map(at));
}

/** The rest of a `/command` line. Quotes group words, but free text is kept as typed, stray quotes and all. */
export async function parseLine(name: string, command: Command, line: string): Promise<Values> {
  const tokens = [...line.matchAll(/(?:"([^"]*)"|'([^']*)')(?=\s|$)|\S+/g)];
  const word = (index: number): string => tokens[index]?.[1] ?? tokens[index]?.[2] ?? tokens[index]?.[0] ?? "";
  const options = optionsOf(command);
  const textAt = Object.values(command.arguments ?? {}).findIndex(({ rest }) => rest === "text");
  const known = new Set(["--", ...Object.entries(options).flatMap(([key, option]) => flagsOf(key, option))]);
  // In free text, what only looks like an option is part of the text.
  const raw = tokens.map(([token]) => (textAt < 0 || known.has(token.split("=")[0] ?? "") ? token : "text"));
  const { named, plain } = splitWords(raw, options);
  const text = textAt < 0 ? [] : plain.slice(textAt);
  const typed = (index: number): string => {
    const previous = tokens[index - 1];
    const start = previous ? previous.index + previous[0].length : 0;
    return line.slice(start, tokens[index]?.index) + (tokens[index]?.[0] ?? "");
  };
  const words =
    text.length > 1 ? [...plain.slice(0, textAt).map(word), text.map(typed).join("").trim()] : plain.map(word);
  return bind(name, command, await parseOptions(name, command, named.map(word)), words);
}

function optionsOf(command: Command): Options {
  return { ...COMMON_OPTIONS, ...command.options };
}

function flagsOf(key: string, { short }: Option): string[] {
  return short ? [`-${short}`, flagOf(key)] : [flagOf(key)];
}

async function parseOptions(name: string, command: Command, words: string[]): Promise<Values> {
  const options = Object.entries(optionsOf(command));
  // Clipanion keeps -h and --help for itself.
  const help = words.includes("-h") || words.includes("--help");
  let parsed: Values = {};
  if (words.length > 0 && !help) {
    const { readOptions } = await import("./read-options.ts");
    try {
      parsed = readOptions(
        options
          .filter(([key]) => key !== "help")
          .map(([key, option]) => ({ key, ...option, flags: flagsOf(key, option) })),
        words,
      );
    } catch (error) {
      throw wrongUsage(name, command, (error as Error).message.split("\n")[0] ?? "");
    }
  }
  const values = options.map(([key, { type }]): [string, unknown] => {
    const value = parsed[key];
    if (value === undefined) return [key, type === "flag" ? false : type === "list" ? [] : undefined];
    if (type !== "number") return [key, value];
    if (!/^\d+(\.\d+)?$/.test(String(value))) throw wrongUsage(name, command, `${flagOf(key)} takes a number`);
    return [key, Number(value)];
  });
  return { ...Object.fromEntries(values), help };
}

function bind(name: string, command: Command, values: Values, words: string[]): Values {
  if (values.help) return values;
  for (const [key, { optional, rest }] of Object.entries(command.arguments ?? {})) {
    const taken = words.splice(0, rest ? words.length : 1);
    if (taken.length === 0 && !optional) throw wrongUsage(name, command, `${key.toUpperCase()} is missing`);
    values[key] = rest === "list" ? taken : taken.length > 0 ? taken.join(" ") : undefined;
  }
  if (words.length > 0) throw wrongUsage(name, command, `Unexpected ${JSON.stringify(words.join(" "))}`);
  return values;
}

function wrongUsage(name: string, command: Command, problem: string): CoppiceError {
  return new CoppiceError("usage", problem, { hint: `Usage: ${usageOf(name, command)}` });
}
