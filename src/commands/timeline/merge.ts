import { merge } from "../../app/timeline/merge.ts";
import { findSource } from "../../app/timeline/merge-source.ts";
import { plural } from "../../core/text.ts";
import { defineCommand } from "../command.ts";
import { positionOf } from "./travel.ts";

export default defineCommand({
  summary: "Bring in what another branch, or a related session, learned",
  details: "The model summarises what it added since the two parted. Files are not merged. `undo` takes it back.",
  arguments: { rev: { describe: "A branch or commit, a related session, or SESSION:REV", rest: "text" } },
  options: { verbatim: { type: "flag", describe: "Bring the messages themselves; needs no model" } },
  async run(context, { rev, verbatim }) {
    const { app, chat, signal } = context;
    const session = await context.session();
    const source = findSource(app.store, session, rev);
    const messages = await merge(chat, source, { verbatim, signal });
    return { ...positionOf(session), merged: messages > 0, messages, from: source.label };
  },
  render: ({ messages, from }) =>
    messages > 0 ? `Merged ${plural(messages, "message")} from ${from}.` : `Already up to date with ${from}.`,
});
