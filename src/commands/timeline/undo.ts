import { undoStep } from "../../app/timeline/undo.ts";
import { defineCommand } from "../command.ts";
import { FILES_OPTION, stillSession, titleOf, travel } from "./travel.ts";

export default defineCommand({
  summary: "Take back the last turn, merge or cherry-pick",
  details: "Nothing is lost: `redo` brings it back. Files stay as they are without --files.",
  options: FILES_OPTION,
  async run(context, { files }) {
    const session = await stillSession(context);
    const { turn } = undoStep(session);
    const arrival = await travel(context, { to: () => undoStep(session).to, filesAt: files ? turn.commit : undefined });
    // The build agent came with the approval, and goes with it.
    if (turn.message.kind === "approval") context.chat.chosen.agent = undefined;
    return { ...arrival, undone: titleOf(turn) };
  },
  render: ({ undone }) => `Undone: ${undone}`,
});
