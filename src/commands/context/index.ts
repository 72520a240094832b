import type { CommandTable } from "../command.ts";

export const context: CommandTable = {};
