import type { Environment } from "../app/app.ts";
import type { Dialogs } from "../app/interaction.ts";

export function shellDialogs(_env: Environment): Dialogs {
  throw new Error("Not built yet");
}
