// Makes the package whole before npm packs it or installs it from git: the bundle, and the library's types.
import { execSync } from "node:child_process";

const { env } = process;
// npm would link the global command to its temporary clone, delete the clone, and report success.
if (env._PACOTE_NO_PREPARE_ && env.npm_config_global === "true" && env.npm_config_install_links !== "true") {
  console.error("A global install from a git URL needs a flag: npm install -g --install-links <url>");
  process.exit(1);
}

const { root } = await import("./setup.mjs");
await import("./bundle.mjs");
execSync("tsc -p tsconfig.types.json", { cwd: root, stdio: "inherit" });
