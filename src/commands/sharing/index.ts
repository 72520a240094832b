import type { CommandTable } from "../command.ts";

export const sharing: CommandTable = {
  share: () => import("./share.ts"),
  push: () => import("./push.ts"),
  pull: () => import("./pull.ts"),
  sync: () => import("./sync.ts"),
  url: () => import("./url.ts"),
  bundle: () => import("./bundle.ts"),
  unshare: () => import("./unshare.ts"),
  remote: () => import("./remote.ts"),
  redact: () => import("./redact.ts"),
  allow: () => import("./allow.ts"),
};
