import { CoppiceError } from "../../core/errors.ts";
import { defineCommand } from "../command.ts";
import { COMMON_OPTIONS } from "../parse.ts";
import { commandNames, loadCommand } from "../registry.ts";
import { flagOf } from "../usage.ts";

interface Completion {
  name: string;
  summary: string;
  flags: string[];
}

const SESSION_IDS = "coppice sessions 2>/dev/null | awk '{print $1}'";

const SCRIPTS = new Map<string, (commands: Completion[]) => string>([
  ["bash", bash],
  ["zsh", (commands) => `autoload -U +X bashcompinit && bashcompinit\n${bash(commands)}`],
  ["fish", fish],
]);

export default defineCommand({
  summary: "Print a completion script for bash, zsh or fish",
  details:
    'Add `eval "$(coppice completions bash)"` to ~/.bashrc, the like to ~/.zshrc, or `coppice completions fish | source`.',
  surfaces: ["shell"],
  arguments: { shell: { describe: "bash, zsh or fish" } },
  async run(_, { shell }) {
    const script = SCRIPTS.get(shell.toLowerCase());
    if (!script)
      throw new CoppiceError("usage", `There are no completions for ${shell}`, { hint: "Name bash, zsh or fish." });
    const commands: Completion[] = [];
    for (const name of commandNames()) {
      const { summary, options, surfaces } = await loadCommand(name);
      const flags = Object.keys({ ...options, ...COMMON_OPTIONS }).map(flagOf);
      if (surfaces?.includes("shell") ?? true) commands.push({ name, summary, flags });
    }
    return { script: script(commands) };
  },
  render: ({ script }) => script,
});

function bash(commands: Completion[]): string {
  const cases = commands.map(
    ({ name, flags }) => `    ${name === "ask" ? "ask|-*" : name}) flags="${flags.join(" ")}" ;;`,
  );
  return `_coppice() {
  local word="\${COMP_WORDS[COMP_CWORD]}" flags="" offered=""
  case "\${COMP_WORDS[1]}" in
${cases.join("\n")}
  esac
  case "$COMP_CWORD:\${COMP_WORDS[COMP_CWORD-1]}:$word" in
    *:-s:*|*:--session:*|2:use:*|2:resume:*) offered="$(${SESSION_IDS} | grep -E '^[[:alnum:]_.-]+$')" ;;
    *:*:-*) offered="$flags" ;;
    1:*|2:help:*) offered="${commands.map(({ name }) => name).join(" ")}" ;;
  esac
  COMPREPLY=($(compgen -W "$offered" -- "$word"))
}
complete -o default -F _coppice coppice`;
}

function fish(commands: Completion[]): string {
  const lines = commands.flatMap(({ name, summary, flags }) => [
    `complete -c coppice -f -n __fish_use_subcommand -a ${name} -d '${summary.replace(/['\\]/g, "\\$&")}'`,
    `complete -c coppice -n '__fish_seen_subcommand_from ${name}' ${flags.map((flag) => `-l ${flag.slice(2)}`).join(" ")}`,
  ]);
  return [...lines, `complete -c coppice -s s -l session -x -a "(${SESSION_IDS.replace("$", "\\$")})"`].join("\n");
}
