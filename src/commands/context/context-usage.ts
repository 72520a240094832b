import { contextUsage } from "../../app/chat/context-usage.ts";
import { plural } from "../../core/text.ts";
import { defineCommand } from "../command.ts";
import { formatCost, formatTokens, UNKNOWN } from "../quantities.ts";
import { dim, table } from "../style.ts";

export default defineCommand({
  summary: "Show how full the context is, the model, and what the session has cost",
  async run(context) {
    await context.sessionIfAny();
    return contextUsage(context.chat);
  },
  render({ tokens, window, share, model, cost, unpriced }) {
    const ofWindow = share === undefined ? "window unknown" : `${Math.round(share * 100)}% of ${formatTokens(window)}`;
    const partial =
      cost !== undefined && unpriced > 0 ? `, and ${plural(unpriced, "reply", "replies")} of unknown cost` : "";
    return table([
      [dim("Context"), `${formatTokens(tokens)} tokens (${ofWindow})`],
      [dim("Model"), model ?? UNKNOWN],
      [dim("Cost"), formatCost(cost) + partial],
    ]);
  },
});
