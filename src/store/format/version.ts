import { CoppiceError } from "../../core/errors.ts";

export const FORMAT = 1;

export function checkFormat(format: unknown): void {
  if (!(Number(format) > FORMAT)) return;
  throw new CoppiceError("upgrade", `This session is in format ${format}, and this Coppice reads up to ${FORMAT}`, {
    hint: "Nothing was changed; upgrade Coppice to open it.",
  });
}
