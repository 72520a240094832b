import type { CommandTable } from "../command.ts";

export const history: CommandTable = {
  import: () => import("./import.ts"),
};
