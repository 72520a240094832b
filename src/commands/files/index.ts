import type { CommandTable } from "../command.ts";

export const files: CommandTable = {};
