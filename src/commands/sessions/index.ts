import type { CommandTable } from "../command.ts";

export const sessions: CommandTable = {
  sessions: () => import("./sessions.ts"),
};
