import type { FrontEnds } from "../commands/command.ts";

export const runChat: FrontEnds["chat"] = () => Promise.reject(new Error("Not built yet"));
