import type { CommandTable } from "../command.ts";

export const timeline: CommandTable = {
  clone: () => import("./clone.ts"),
  fork: () => import("./fork.ts"),
  rewind: () => import("./rewind.ts"),
  undo: () => import("./undo.ts"),
  redo: () => import("./redo.ts"),
  tree: () => import("./tree.ts"),
  branch: () => import("./branch.ts"),
  checkout: () => import("./checkout.ts"),
  log: () => import("./log.ts"),
  tag: () => import("./tag.ts"),
  merge: () => import("./merge.ts"),
  "cherry-pick": () => import("./cherry-pick.ts"),
  lineage: () => import("./lineage.ts"),
};
