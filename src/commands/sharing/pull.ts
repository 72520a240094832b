import { pull } from "../../app/sharing/pull.ts";
import { defineCommand } from "../command.ts";
import { REMOTE, remoteFor, renderReports, report } from "./common.ts";

export default defineCommand({
  summary: "Bring a session from a git remote or a bundle into this workspace",
  details: "It becomes the session that `coppice -c` continues. None of its files are written, and nothing in it runs.",
  arguments: {
    remote: REMOTE,
    id: { describe: "An id, id prefix or name; without one, pick from what is there", optional: true, rest: "text" },
  },
  async run(context, input) {
    const { app, chat, ui, surface } = context;
    const outcomes = await pull(context, await remoteFor(context, input.remote), input.id ?? context.reference);
    const id = outcomes[0]?.id;
    if (surface === "shell") ui.notice("`coppice -c` continues it.");
    else if (id && id !== chat.session?.id && surface === "chat") await chat.open(app.store.open(id));
    return report(ui, outcomes);
  },
  render: renderReports,
});
