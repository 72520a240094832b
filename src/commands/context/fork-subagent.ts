import { pickOne } from "../../app/interaction.ts";
import { CoppiceError } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { defineCommand } from "../command.ts";

export default defineCommand({
  summary: "Continue a subagent's conversation as a session of its own",
  arguments: { subagent: { describe: "Its session's id, id prefix or name", optional: true } },
  async run(context, { subagent }) {
    const { app, chat, ui } = context;
    const { id: parent, workspace } = await context.session();
    const choices = app.store
      .list(workspace)
      .filter(({ lineage }) => lineage?.relation === "subtask" && lineage.session === parent)
      .map(({ id, name, messages }) => ({ value: id, id, label: name, detail: plural(messages, "message") }));
    const picker = { title: "Continue which subagent", choices, empty: "This session has run no subagent" };
    const id = subagent ? app.store.find(subagent) : await pickOne(ui, picker, "Give its id.");
    if (!choices.some(({ value }) => value === id)) {
      throw new CoppiceError("not-found", `${id} is not a subagent of this session`, { hint: "`lineage` lists them." });
    }
    const child = app.store.open(id);
    const fork = app.store.fork(child, child.head);
    await chat.open(fork);
    return { id: fork.id, path: fork.path };
  },
  render: ({ id }) => `The subagent goes on as session ${id}.`,
});
