import type { CommandTable } from "../command.ts";

export const files: CommandTable = {
  diff: () => import("./diff.ts"),
  blame: () => import("./blame.ts"),
  replay: () => import("./replay.ts"),
  sdiff: () => import("./sdiff.ts"),
};
