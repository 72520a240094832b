import { adoptMovedSessions } from "../../app/sessions/resume.ts";
import { orThrow } from "../../app/sharing/exchange.ts";
import { findRemote } from "../../app/sharing/remotes.ts";
import { push } from "../../app/sharing/share.ts";
import { defineCommand } from "../command.ts";
import { anyFailed, COPY_OPTIONS, REMOTE, renderReports, report } from "./common.ts";

export default defineCommand({
  summary: "Send a session to a git remote",
  details: `All its branches, its name and its subagents' sessions go, or nothing does. The first push shows what will \
leave and asks. A secret stops it, even with --yes. What others have added there is pulled first; nothing is forced.`,
  arguments: { remote: REMOTE },
  options: { all: { type: "flag", describe: "Every session of this workspace" }, ...COPY_OPTIONS },
  async run(context, input) {
    const { app, ui } = context;
    const session = input.all ? undefined : await context.session();
    const remote = await findRemote(context, input.remote, session);
    if (session) return report(ui, orThrow(await push(context, remote, [session.id], input)));
    await adoptMovedSessions(app, ui);
    const ids = app.store.catalogue.entries({ workspace: app.workspace }).map(({ id }) => id);
    return report(ui, await push(context, remote, ids, input));
  },
  render: renderReports,
  failed: anyFailed,
});
