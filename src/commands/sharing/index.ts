import type { CommandTable } from "../command.ts";

export const sharing: CommandTable = {
  allow: () => import("./allow.ts"),
};
