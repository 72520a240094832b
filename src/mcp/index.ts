import type { FrontEnds } from "../commands/command.ts";

export const serveMcp: FrontEnds["mcp"] = () => Promise.reject(new Error("Not built yet"));
