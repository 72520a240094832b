import type { FrontEnds } from "../commands/command.ts";

export const serveAcp: FrontEnds["acp"] = () => Promise.reject(new Error("Not built yet"));
