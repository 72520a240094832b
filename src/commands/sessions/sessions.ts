import { nest } from "../../app/sessions/lineage.ts";
import { oneLine } from "../../core/text.ts";
import { defineCommand } from "../command.ts";
import { dim, table, yellow } from "../style.ts";
import { factsOf, listSessions } from "./listing.ts";

export default defineCommand({
  summary: "List this workspace's sessions, newest first; in the chat, pick one",
  details: "In the picker, Enter resumes, r renames, c clones, f forks, d d deletes, and a shows all workspaces.",
  options: {
    all: { type: "flag", describe: "Those of every workspace" },
    active: { type: "flag", describe: "Only those that are answering now" },
  },
  async run(context, scope) {
    if (context.surface === "chat" && context.ui.dialogs.pick) {
      await (await import("./picker.ts")).browseSessions(context, scope);
      return undefined;
    }
    return listSessions(context, scope);
  },
  render(sessions = [], scope) {
    if (sessions.length === 0)
      return scope.all || scope.active ? "" : "No sessions here. --all lists every workspace's.";
    return table(
      nest(sessions).map(({ prefix, item }) => [
        yellow(item.id),
        prefix + oneLine(item.name, 50),
        ...factsOf(item, scope).map(dim),
        dim(oneLine(item.problem ?? item.preview, item.problem ? 200 : 50)),
      ]),
    );
  },
});
