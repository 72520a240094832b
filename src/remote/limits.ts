import { CoppiceError } from "../core/errors.ts";

const MIB: number = 2 ** 20;

/** Of what one fetch may bring, and of a pulled session. */
const LIMITS = {
  packBytes: [1024 * MIB, "1 GiB as transferred"],
  totalBytes: [8192 * MIB, "8 GiB unpacked"],
  objectBytes: [100 * MIB, "100 MiB for one message or file"],
  objects: [2_000_000, "2,000,000 git objects"],
  refs: [10_000, "10,000 branches and tags"],
  nameBytes: [240, "240 bytes for the name of a branch or tag"],
  paths: [1_000_000, "1,000,000 files and folders in one commit"],
  depth: [256, "256 levels of folders"],
} as const;

export function checkLimit(limit: keyof typeof LIMITS, amount: number): void {
  const [most, words] = LIMITS[limit];
  if (amount <= most) return;
  throw new CoppiceError("limit", `The session is over the limit of ${words}`, {
    hint: "Nothing was pulled. A plain `git clone` of the remote can still read it.",
  });
}
