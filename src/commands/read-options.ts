import { Cli, Command, Option as Take } from "clipanion";
import type { Option } from "./command.ts";

/** The given values by key, read by a clipanion command that is made from the definitions. Throws on a wrong word. */
export function readOptions(
  options: (Option & { key: string; flags: string[] })[],
  words: string[],
): Record<string, unknown> {
  // Prefixed, since a command has properties of its own, such as `path`.
  const field = (key: string): string => `option:${key}`;
  class Generated extends Command {
    constructor() {
      super();
      for (const { key, type, flags } of options) {
        const take: (flags: string) => unknown =
          type === "flag" ? Take.Boolean : type === "list" ? Take.Array : Take.String;
        Object.assign(this, { [field(key)]: take(flags.join()) });
      }
    }
    async execute(): Promise<void> {}
  }
  const parsed = Cli.from([Generated]).process(words);
  return Object.fromEntries(options.map(({ key }) => [key, Reflect.get(parsed, field(key))]));
}
