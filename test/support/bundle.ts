import { execFileSync } from "node:child_process";

/** Tests that start the program run the bundle, as users do. */
export default function bundle() {
  execFileSync(process.execPath, ["bin/bundle.mjs"], { stdio: "inherit" });
}
