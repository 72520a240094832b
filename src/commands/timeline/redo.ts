import { redoStep } from "../../app/timeline/undo.ts";
import { defineCommand } from "../command.ts";
import { FILES_OPTION, stillSession, titleOf, travel } from "./travel.ts";

export default defineCommand({
  summary: "Bring back the turn that was last taken back",
  details: "It works until a new turn takes that one's place; `tree` has it after that.",
  options: FILES_OPTION,
  async run(context, { files }) {
    const { turn, to } = redoStep(await stillSession(context));
    return {
      ...(await travel(context, { to: () => to, filesAt: files ? to.commit : undefined })),
      redone: titleOf(turn),
    };
  },
  render: ({ redone }) => `Redone: ${redone}`,
});
