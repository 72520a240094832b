import type { CommandTable } from "../command.ts";

export const context: CommandTable = {
  compact: () => import("./compact.ts"),
  reset: () => import("./reset.ts"),
  "context-usage": () => import("./context-usage.ts"),
  btw: () => import("./btw.ts"),
  agent: () => import("./agent.ts"),
  approve: () => import("./approve.ts"),
  "fork-subagent": () => import("./fork-subagent.ts"),
};
