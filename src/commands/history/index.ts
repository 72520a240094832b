import type { CommandTable } from "../command.ts";

export const history: CommandTable = {
  import: () => import("./import.ts"),
  search: () => import("./search.ts"),
  transcripts: () => import("./transcripts.ts"),
  stats: () => import("./stats.ts"),
};
