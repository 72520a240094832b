import { COMMON_OPTIONS, splitWords } from "../commands/parse.ts";
import { isCommand, similarCommand } from "../commands/registry.ts";
import { CHAT_OPTIONS } from "../commands/turns.ts";
import { CoppiceError } from "../core/errors.ts";

/** More loose words than this read as a sentence, not as a command with its arguments. */
const MOST_WORDS_OF_A_SLIP = 3;
const ONLY_FOR_PROMPTS = ["-c", "--continue", "--no-save"];

/** Finds the command among the words, wherever options put it. Without one, the words are a prompt. */
export async function route(argv: string[]): Promise<{ name: string; words: string[] }> {
  if (argv.length === 1 && ["--version", "-v", "-V"].includes(argv[0] ?? "")) return { name: "version", words: [] };
  const { named, plain } = splitWords(argv, { ...COMMON_OPTIONS, ...CHAT_OPTIONS });
  const [at] = plain;
  const first = at === undefined || argv.slice(0, at).includes("--") ? undefined : argv[at];
  if (at === undefined && argv.some((word) => word === "--help" || word === "-h")) return { name: "help", words: [] };
  if (at === undefined || first === undefined) return { name: "ask", words: argv };

  const name = first.replace(/^\//, "");
  if (isCommand(name)) {
    const words = argv.toSpliced(at, 1);
    // Everything after git's own subcommand is git's, with or without `--`.
    const gitAt = name === "git" && !argv.includes("--") ? plain[1] : undefined;
    return { name, words: gitAt === undefined ? words : words.toSpliced(gitAt - 1, 0, "--") };
  }
  const isAsking = named.some((index) => ONLY_FOR_PROMPTS.includes(argv[index] ?? ""));
  const mayBeSlip = !isAsking && plain.length <= MOST_WORDS_OF_A_SLIP && /^[a-z-]{3,20}$/i.test(name);
  const similar = mayBeSlip && (await similarCommand(name));
  if (!similar) return { name: "ask", words: argv };
  throw new CoppiceError("usage", `There is no command ${JSON.stringify(first)}`, {
    hint: `Did you mean \`coppice ${similar}\`? To send it as a prompt: \`coppice ask ${first}\`.`,
  });
}
