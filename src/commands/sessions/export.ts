import { exportPieces, exportToFile } from "../../app/sessions/export.ts";
import { defineCommand } from "../command.ts";

export default defineCommand({
  summary: "Write the conversation as Markdown, or the whole session as JSON or a web page",
  details: "The extension picks the format. Without PATH, the chat names a file, and a shell prints the Markdown.",
  arguments: { path: { describe: "A file, or a folder to put one in", optional: true, rest: "text" } },
  async run(context, { path = context.surface === "chat" ? "." : "-" }): Promise<{ path: string } | { text: string }> {
    const { app, chat, yes } = context;
    const session = await context.session();
    if (path !== "-") return { path: await exportToFile(chat, session, path, yes) };
    return { text: [...(await exportPieces(app, session, ".md"))].join("").trimEnd() };
  },
  render: (result) => ("text" in result ? result.text : `Exported to ${result.path}`),
});
