import { defineCommand } from "../command.ts";

export default defineCommand({
  summary: "Serve an editor, by the Agent Client Protocol on stdin and stdout",
  surfaces: ["shell"],
  run: (context) => context.frontEnds.acp(context),
});
