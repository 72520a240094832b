import { CoppiceError } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import type { Session } from "../../store/session.ts";
import { readFileState } from "../../workspace/index.ts";
import { locate } from "../../workspace/paths.ts";
import type { App } from "../app.ts";
import { type BlamedLine, blameLines } from "./blame.ts";

/**
 * Blames `FILE` or `FILE:LINE` as it is on disk, or as the session left it if it is gone. With `others`, lines that
 * `session` did not write are looked for in the workspace's other sessions, newest first.
 */
export function blameFile(
  app: App,
  session: Session,
  target: string,
  others: boolean,
): { path: string; lines: BlamedLine[] } {
  const { env, store, workspace: root } = app;
  const numbered = app.disk.stat(locate({ root, env }, target).real) ? null : /^(.+):(\d+)$/s.exec(target);
  const { path, inside } = locate({ root, env }, numbered?.[1] ?? target);
  if (!inside || path === ".")
    throw new CoppiceError("usage", `${path} is not a file in the workspace`, { hint: "Name one that is." });
  const content = readFileState(root, path) ?? session.history.file(session.head, path);
  if (!content)
    throw new CoppiceError("not-found", `There is no file ${path}`, { hint: "`diff --agent` shows what was changed." });

  const rest = others ? store.catalogue.entries({ workspace: root }) : [];
  const candidates = rest.filter(({ id, background, problem }) => id !== session.id && !background && !problem);
  const holding = candidates.map(({ id }) => store.open(id)).filter(({ history, head }) => history.file(head, path));
  const lines = blameLines([session, ...holding], path, content);
  if (!numbered) return { path, lines };
  const line = lines[Number(numbered[2]) - 1];
  if (line) return { path, lines: [line] };
  throw new CoppiceError("not-found", `${path} has no line ${numbered[2]}`, {
    hint: `It has ${plural(lines.length, "line")}.`,
  });
}
