import { defineCommand, type Surface } from "../command.ts";
import { COMMON_OPTIONS } from "../parse.ts";
import { GROUPS, loadCommand } from "../registry.ts";
import { bold, dim, table } from "../style.ts";
import { argumentsUsage, parameterRows, usageOf } from "../usage.ts";

const INTRODUCTIONS: Record<Surface, string> = {
  shell: `Coppice: a chat and coding agent whose sessions are git.

  coppice            open the chat        coppice -c         go on with the latest session
  coppice "PROMPT"   get one answer       coppice help NAME  more on one command`,
  chat: "@path attaches a file, @agent routes one message, !command runs it. /help NAME says more on one command.",
  remote: "/help NAME says more on one command.",
};

export default defineCommand({
  summary: "List the commands, or explain one",
  arguments: { command: { describe: "The command to explain", optional: true } },
  async run({ surface }, input) {
    const prefix = surface === "shell" ? "" : "/";
    const name = input.command?.replace(/^\//, "");
    return {
      text: name ? await explain(name, surface === "shell" ? "coppice " : "/") : await overview(surface, prefix),
    };
  },
  render: ({ text }) => text,
});

async function overview(surface: Surface, prefix: string): Promise<string> {
  const rows: string[][] = [];
  for (const [group, commands] of Object.entries(GROUPS)) {
    const listed: string[][] = [];
    for (const name of Object.keys(commands)) {
      const command = await loadCommand(name);
      if (command.surfaces?.includes(surface) === false) continue;
      listed.push([`  ${prefix}${name} ${dim(argumentsUsage(command))}`, command.summary]);
    }
    if (listed.length > 0) rows.push([], [bold(group)], ...listed);
  }
  const common =
    surface === "shell" ? `\n\n${bold("Every command takes")}\n${indented({ options: COMMON_OPTIONS })}` : "";
  return `${INTRODUCTIONS[surface]}\n${table(rows)}${common}`;
}

async function explain(name: string, prefix: string): Promise<string> {
  const command = await loadCommand(name);
  const description = [`${command.summary}.`, command.details].filter(Boolean).join(" ");
  return [bold(prefix + usageOf(name, command)), description, indented(command)].filter(Boolean).join("\n\n");
}

function indented(command: Parameters<typeof parameterRows>[0]): string {
  return table(parameterRows(command).map(([usage, meaning]) => [`  ${usage}`, meaning]));
}
