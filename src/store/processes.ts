import { hasCode } from "../core/errors.ts";

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return hasCode(error, "EPERM");
  }
}

export function randomHex(digits: number): string {
  return process.getBuiltinModule("node:crypto").randomBytes(digits).toString("hex").slice(0, digits);
}
