import type { FrontEnds } from "../commands/command.ts";

export const startServer: FrontEnds["web"] = () => Promise.reject(new Error("Not built yet"));
