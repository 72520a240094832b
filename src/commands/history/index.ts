import type { CommandTable } from "../command.ts";

export const history: CommandTable = {};
