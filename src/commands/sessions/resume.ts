import { openSession } from "../../app/sessions/resume.ts";
import { defineCommand } from "../command.ts";
import { chatIfInShell } from "../timeline/travel.ts";
import { browseSessions } from "./picker.ts";
import { renderUse, useSession } from "./use.ts";

export default defineCommand({
  summary: "Go on with a session in the chat; without one, pick it",
  arguments: { target: { describe: "An id, id prefix or name", optional: true, rest: "text" } },
  options: { all: { type: "flag", describe: "Pick from every workspace" } },
  async run(context, { target = context.reference, all }) {
    const { app, chat, ui } = context;
    if (target !== undefined) await useSession(context, await openSession(app, ui, target));
    const draft = target === undefined ? await browseSessions(context, { all }) : undefined;
    const session = chat.requireSession();
    if (context.surface !== "shell" || !ui.dialogs.pick)
      return { id: session.id, name: session.name(), path: session.path };
    await chatIfInShell(context, draft);
    return undefined;
  },
  render: (session) => (session ? renderUse(session) : ""),
});
