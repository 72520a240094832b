import type { CommandTable } from "../command.ts";

export const timeline: CommandTable = {};
