// Builds dist/: the program and the library, split so that a command loads only the code it runs, and the web page.
import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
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

// The page is one file, the same whether served or exported. Its policy lets only this script and these styles run.
const { outputFiles } = await build({
  absWorkingDir: root,
  entryPoints: ["src/web/page/main.tsx", "src/web/page/styles/index.css"],
  outdir: "dist",
  write: false,
  bundle: true,
  minify: true,
  target: "es2023",
  logLevel: "warning",
});
const [script, style] = [".js", ".css"].map((type) => outputFiles.find(({ path }) => path.endsWith(type)).text);
// Inside a script element, `<!--` changes where HTML takes the script to end.
const inline = { script: script.replaceAll("<!--", "\\x3c!--"), style };
const hashOf = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
const parts = {
  policy: `script-src ${hashOf(inline.script)}; style-src ${hashOf(inline.style)}`,
  style: `<style>${inline.style}</style>`,
  script: `<script type="module">${inline.script}</script>`,
};
const template = readFileSync(`${root}src/web/page/template.html`, "utf8");
writeFileSync(
  `${root}dist/page.html`,
  template.replace(/<!--(style|script)-->|%(policy)%/g, (_, element, value) => parts[element ?? value]),
);
