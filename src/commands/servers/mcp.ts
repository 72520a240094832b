import { defineCommand } from "../command.ts";

export default defineCommand({
  summary: "Let another agent search and read this workspace's sessions, by MCP on stdin and stdout",
  surfaces: ["shell"],
  run: (context) => context.frontEnds.mcp(context),
});
