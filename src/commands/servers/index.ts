import type { CommandTable } from "../command.ts";

export const servers: CommandTable = {
  serve: () => import("./serve.ts"),
  web: () => import("./web.ts"),
  acp: () => import("./acp.ts"),
  mcp: () => import("./mcp.ts"),
};
