import { CoppiceError } from "../../core/errors.ts";
import type { Session } from "../../store/session.ts";
import type { App } from "../app.ts";
import { checkSession } from "../sharing/secrets.ts";
import { builtPage } from "../view/built-page.ts";
import { type Snapshot, tipsOf, type ViewMessage } from "../view/data.ts";
import { overviewOf, viewMessage } from "../view/messages.ts";

/** A browser parses the snapshot as one string, and its strings end at about twice this. */
const MOST_CHARACTERS = 250 * 2 ** 20;

/** The web view of one session, all its branches, as a single file that needs no network. It throws on a secret. */
export async function exportHtml(app: App, session: Session): Promise<string> {
  // Fixed first, so that what another process adds meanwhile is not exported unchecked.
  const overview = overviewOf(session);
  const tips = tipsOf(overview);
  await checkSession(app, session, tips);

  const { history } = session;
  const messages: ViewMessage[] = [];
  const attachments: Snapshot["attachments"] = {};
  const blobs = new Map<string, number>();
  let characters = 0;
  const count = (text: string): void => {
    characters += text.length;
    if (characters <= MOST_CHARACTERS) return;
    throw new CoppiceError("limit", `This session makes a page of over ${MOST_CHARACTERS / 2 ** 20} MiB`, {
      hint: "Export it in another format, or read it with `coppice serve`.",
    });
  };
  for (const entry of history.graph(tips)) {
    const message = viewMessage(history, entry);
    count(JSON.stringify(message));
    messages.push(message);
    if (!entry.message.attachments) continue;
    attachments[entry.commit] = entry.message.attachments.map(({ data }) => {
      const base64 = Buffer.from(data).toString("base64");
      if (!blobs.has(base64)) count(base64);
      const index = blobs.get(base64) ?? blobs.size;
      blobs.set(base64, index);
      return index;
    });
  }
  const snapshot: Snapshot = { overview, messages, attachments, blobs: [...blobs.keys()] };
  // With no `<` left in it, no text can end the element.
  const json = JSON.stringify(snapshot).replaceAll("<", "\\u003c");
  const element = `<script type="application/json" id="snapshot">${json}</script>`;
  return (await builtPage()).replace("<!--snapshot-->", () => element);
}
