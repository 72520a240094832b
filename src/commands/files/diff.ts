import { agentDiff, currentDiff } from "../../app/diffs.ts";
import { oneLine } from "../../core/text.ts";
import { defineCommand } from "../command.ts";
import { colourDiff } from "../style.ts";

export default defineCommand({
  summary: "Show the workspace's uncommitted changes",
  options: { agent: { type: "flag", describe: "Show what the agent changed in this session instead" } },
  async run(context, { agent }) {
    const result = agent ? agentDiff(await context.session()) : await currentDiff(context.app);
    for (const note of result.notCaptured) context.ui.notice(`Not captured: ${oneLine(note, 300)}`, "warning");
    if (!result.diff)
      context.ui.notice(agent ? "This session has no recorded changes." : "There are no uncommitted changes.");
    return result;
  },
  render: ({ diff }) => colourDiff(diff.replace(/\n$/, "")),
});
