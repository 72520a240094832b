import { adoptMovedSessions } from "../../app/resume.ts";
import { plural } from "../../core/text.ts";
import { defineCommand } from "../command.ts";
import { formatAge } from "../quantities.ts";
import { dim, table, yellow } from "../style.ts";

export default defineCommand({
  summary: "List this workspace's sessions, newest first",
  options: { all: { type: "flag", describe: "Those of every workspace" } },
  async run({ app, ui }, { all }) {
    if (!all) await adoptMovedSessions(app, ui);
    return app.store.list(all ? undefined : app.workspace);
  },
  render: (sessions) =>
    table(
      sessions.map(({ id, name, updatedAt, messages }) => [
        yellow(id),
        dim(formatAge(Date.parse(updatedAt))),
        dim(plural(messages, "message")),
        name,
      ]),
    ),
});
