import { addRemote, namedRemotes, removeRemote } from "../../app/sharing/remotes.ts";
import { CoppiceError } from "../../core/errors.ts";
import { defineCommand } from "../command.ts";
import { table, yellow } from "../style.ts";

export default defineCommand({
  summary: "List, add or remove the git remotes that sessions are shared through",
  details: "They are Coppice's own, and have nothing to do with a project's remotes.",
  arguments: {
    action: { describe: "`list`, `add` or `remove`", optional: true },
    name: { describe: "What to call it", optional: true },
    url: { describe: "A URL or path, for `add`", optional: true },
  },
  async run({ app }, { action = "list", name, url }) {
    if (action === "add" && name && url) await addRemote(app, name, url);
    else if ((action === "remove" || action === "rm") && name && !url) await removeRemote(app, name);
    else if (action !== "list" || name) {
      throw new CoppiceError("usage", "Use `remote list`, `remote add NAME URL` or `remote remove NAME`");
    }
    return (await namedRemotes(app)).map(({ label, address }) => ({ name: label, url: address }));
  },
  render: (remotes) =>
    table(remotes.map(({ name, url }) => [yellow(name), url])) ||
    "There are no remotes. `remote add NAME URL` adds one.",
});
