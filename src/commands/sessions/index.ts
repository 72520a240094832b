import type { CommandTable } from "../command.ts";

export const sessions: CommandTable = {
  sessions: () => import("./sessions.ts"),
  resume: () => import("./resume.ts"),
  use: () => import("./use.ts"),
  rename: () => import("./rename.ts"),
  "session-id": () => import("./session-id.ts"),
  delete: () => import("./delete.ts"),
  trash: () => import("./trash.ts"),
  export: () => import("./export.ts"),
};
