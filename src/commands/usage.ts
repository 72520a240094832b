import type { Command, Option } from "./command.ts";

export function flagOf(key: string): string {
  return `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

function optionUsage(key: string, { type, short }: Option): string {
  const value = type === "flag" ? "" : type === "number" ? " N" : ` ${flagOf(key).slice(2).toUpperCase()}`;
  return `${short ? `-${short}, ` : ""}${flagOf(key)}${value}`;
}

export function argumentsUsage(command: Command): string {
  const words = Object.entries(command.arguments ?? {}).map(([key, { optional, rest }]) => {
    const word = key.toUpperCase() + (rest === "list" ? "..." : "");
    return optional ? `[${word}]` : word;
  });
  return words.join(" ");
}

export function usageOf(name: string, command: Command): string {
  const options = Object.entries(command.options ?? {}).map(
    ([key, { type }]) => `[${optionUsage(key, { type, describe: "" })}]`,
  );
  return [name, argumentsUsage(command), ...options].filter(Boolean).join(" ");
}

/** Each argument and option with what it means. */
export function parameterRows(command: Pick<Command, "arguments" | "options">): [string, string][] {
  return [
    ...Object.entries(command.arguments ?? {}).map(([key, { describe }]): [string, string] => [
      key.toUpperCase(),
      describe,
    ]),
    ...Object.entries(command.options ?? {}).map(([key, option]): [string, string] => [
      optionUsage(key, option),
      option.describe,
    ]),
  ];
}
