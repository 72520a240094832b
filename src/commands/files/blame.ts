import type { Origin } from "../../app/files/blame.ts";
import { blameFile } from "../../app/files/blame-file.ts";
import { oneLine, shortId } from "../../core/text.ts";
import { defineCommand } from "../command.ts";
import { bold, dim, yellow } from "../style.ts";

export default defineCommand({
  summary: "Show the prompt and reply behind each line that the agent wrote",
  details: "Looks in all of this workspace's sessions, or with -s in that one only.",
  arguments: { file: { describe: "FILE, or FILE:LINE for one line with its prompt and reply in full", rest: "text" } },
  run: async (context, { file }) =>
    blameFile(context.app, await context.session(), file, context.reference === undefined),
  render({ path, lines }) {
    const origins = [...new Set(lines.flatMap(({ origin }) => origin ?? []))];
    const digits = String(lines.at(-1)?.line).length;
    const rows = lines.map(
      ({ line, text, origin }) =>
        `${origin ? yellow(shortId(origin.commit)) : " ".repeat(8)} ${dim(String(line).padStart(digits))} ${text}`,
    );
    if (origins.length === 0)
      return `The agent wrote ${lines.length === 1 ? `no part of line ${lines[0]?.line}` : "no line"} of ${path}.`;
    return [rows.join("\n"), ...origins.map((origin) => describe(origin, lines.length === 1))].join("\n\n");
  },
});

function describe({ session, commit, call, model, prompt, reply }: Origin, inFull: boolean): string {
  const quote = (label: string, text: string | undefined): string[] =>
    text?.trim()
      ? [`  ${bold(label)} ${inFull ? text.trim().replaceAll("\n", "\n          ") : oneLine(text, 160)}`]
      : [];
  const where = dim(oneLine([model, `session ${session}`].filter(Boolean).join(", "), 120));
  return [
    `${yellow(shortId(commit))} ${oneLine(call, 80)}  ${where}`,
    ...quote("Prompt:", prompt?.text),
    ...quote("Reply: ", reply?.text),
  ].join("\n");
}
