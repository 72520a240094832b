import type { CommandTable } from "../command.ts";

export const basics: CommandTable = {
  ask: () => import("./ask.ts"),
  new: () => import("./new.ts"),
  show: () => import("./show.ts"),
  path: () => import("./path.ts"),
  git: () => import("./git.ts"),
  model: () => import("./model.ts"),
  config: () => import("./config.ts"),
  trust: () => import("./trust.ts"),
  doctor: () => import("./doctor.ts"),
  completions: () => import("./completions.ts"),
  version: () => import("./version.ts"),
  help: () => import("./help.ts"),
  exit: () => import("./exit.ts"),
};
