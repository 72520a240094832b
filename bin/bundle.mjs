// Builds dist/: the program and the library, split so that a command loads only the code it runs.
import { existsSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const entryPoints = Object.fromEntries(
  Object.entries({ coppice: "src/main.ts", store: "src/store/index.ts" }).filter(([, path]) => existsSync(root + path)),
);

rmSync(`${root}dist`, { recursive: true, force: true });
await build({
  absWorkingDir: root,
  entryPoints,
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  mainFields: ["module", "main"],
  minify: true,
  external: ["@vscode/ripgrep", "koffi"],
  // Bundled CommonJS packages call require().
  banner: { js: 'import{createRequire as __require}from"node:module";const require=__require(import.meta.url);' },
  logLevel: "warning",
});
