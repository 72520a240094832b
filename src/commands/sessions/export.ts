import { extname, join, resolve } from "node:path";
import { confirm } from "../../app/interaction.ts";
import { CoppiceError } from "../../core/errors.ts";
import { tidyRefName } from "../../store/ref-names.ts";
import type { Session } from "../../store/session.ts";
import { type CommandContext, defineCommand } from "../command.ts";

type Exported = { path: string } | { text: string };

export default defineCommand({
  summary: "Write the conversation as Markdown, or the whole session as JSON",
  details: "The extension picks the format. Without PATH, the chat names a file, and a shell prints the Markdown.",
  arguments: { path: { describe: "A file, or a folder to put one in", optional: true, rest: "text" } },
  async run(context, { path: typed }): Promise<Exported> {
    const { app, ui, surface, yes } = context;
    const session = await context.session();
    if (typed === "-" || (typed === undefined && surface !== "chat")) {
      return { text: [...(await piecesOf(context, session, ".md"))].join("").trimEnd() };
    }
    const given = resolve(app.workspace, (typed ?? ".").replace(/^~(?=\/|$)/, () => app.env.HOME ?? "~"));
    const isFolder = typed?.endsWith("/") || app.disk.stat(given)?.isDirectory();
    const stem = [...tidyRefName(session.name().replaceAll("/", " "))].slice(0, 40).join("");
    const path = isFolder ? join(given, `${stem || "session"}-${session.id}.md`) : given;

    const { existingFile, writePieces } = await import("../../app/export-file.ts");
    const existing = existingFile(path);
    if (existing) await confirm(ui, yes, `Overwrite ${path}?`);
    writePieces(existing ?? path, await piecesOf(context, session, extname(path).toLowerCase()), existing !== undefined);
    return { path };
  },
  render: (result) => ("text" in result ? result.text : `Exported to ${result.path}`),
});

async function piecesOf(_context: CommandContext, session: Session, extension: string): Promise<Iterable<string>> {
  if (extension === ".json") return (await import("../../export/json.ts")).exportJson(session);
  if (/^\.html?$/.test(extension)) throw new CoppiceError("usage", "HTML is not an export format", { hint: "Use .md or .json." });
  return (await import("../../export/markdown.ts")).exportMarkdown(session);
}
