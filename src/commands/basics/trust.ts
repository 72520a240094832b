import { confirm } from "../../app/interaction.ts";
import { CoppiceError } from "../../core/errors.ts";
import { defineCommand } from "../command.ts";

export default defineCommand({
  summary: "Let this project's own settings and agents take effect",
  details:
    "They can run commands and choose where prompts go, so they are ignored until then, and again after any change.",
  options: { revoke: { type: "flag", describe: "Take the trust back" } },
  async run({ app, ui, yes }, { revoke }) {
    const { project } = app;
    if (project.files.size === 0) throw new CoppiceError("not-found", `There are no settings in ${project.folder}`);
    if (!revoke) await confirm(ui, yes, "Trust this project's settings?", project.describe());
    app.trustProject(!revoke);
    return { folder: project.folder, trusted: !revoke };
  },
  render: ({ folder, trusted }) => `${folder} is ${trusted ? "trusted" : "no longer trusted"}.`,
});
