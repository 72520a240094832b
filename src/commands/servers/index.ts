import type { CommandTable } from "../command.ts";

export const servers: CommandTable = {};
