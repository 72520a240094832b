import fs from "node:fs";
import { dirname, extname, join, resolve } from "node:path";
import { CoppiceError } from "../../core/errors.ts";
import { tidyRefName } from "../../store/ref-names.ts";
import type { Session } from "../../store/session.ts";
import type { App } from "../app.ts";
import type { Chat } from "../chat/chat.ts";
import { confirm } from "../interaction.ts";

/** In the format of this file extension; Markdown for any that is unknown. */
export async function exportPieces(app: App, session: Session, extension: string): Promise<Iterable<string>> {
  if (extension === ".json") return (await import("../../export/json.ts")).exportJson(session);
  if (extension === ".html" || extension === ".htm")
    return [await (await import("./html-export.ts")).exportHtml(app, session)];
  return (await import("../../export/markdown.ts")).exportMarkdown(session);
}

/** Writes to the path that a person typed, or into that folder, and returns the file's path. It asks before overwriting. */
export async function exportToFile({ app, ui }: Chat, session: Session, typed: string, yes: boolean): Promise<string> {
  const given = resolve(
    app.workspace,
    typed.replace(/^~(?=\/|$)/, () => app.env.HOME ?? "~"),
  );
  const isFolder = typed.endsWith("/") || app.disk.stat(given)?.isDirectory();
  const stem = [...tidyRefName(session.name().replaceAll("/", " "))].slice(0, 40).join("");
  const path = isFolder ? join(given, `${stem || "session"}-${session.id}.md`) : given;
  const existing = existingFile(path);
  if (existing) await confirm(ui, yes, `Overwrite ${path}?`);
  writePieces(app, existing ?? path, await exportPieces(app, session, extname(path).toLowerCase()), !!existing);
  return path;
}

/** The real path of the file that writing to `path` would replace. */
function existingFile(path: string): string | undefined {
  if (!fs.lstatSync(path, { throwIfNoEntry: false })) return undefined;
  if (fs.statSync(path, { throwIfNoEntry: false })?.isFile()) return fs.realpathSync(path);
  throw new CoppiceError("usage", `${path} is not a plain file`, {
    hint: "Name another, or `-` to print the Markdown.",
  });
}

/** A failure leaves what was there. Without `replace`, a file that appeared meanwhile is kept too. */
function writePieces({ disk }: App, path: string, pieces: Iterable<string>, replace: boolean): void {
  fs.mkdirSync(dirname(path), { recursive: true });
  disk.withTemporary(dirname(path), (temporary) => {
    const file = fs.openSync(temporary, "wx", replace ? fs.statSync(path).mode : undefined);
    try {
      for (const piece of pieces) fs.writeFileSync(file, piece);
      fs.fsyncSync(file);
    } finally {
      fs.closeSync(file);
    }
    if (replace) return disk.move(temporary, path);
    disk.share(temporary, path);
    disk.remove(temporary);
  });
}
