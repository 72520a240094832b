// Builds dist/: the program, the large packages that it loads on use, the library and the web page.
import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { bundlePage } from "./bundle-page.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));

/** Small once tree-shaken, or needed by most runs. Any other package gets a file of its own. */
const INLINE =
  /^(clipanion|openai|diff|bloomfilter|proxy-from-env|fastest-levenshtein|get-east-asian-width|zod\/(mini|locales)|@earendil-works\/pi-tui)($|\/)/;

const common = {
  absWorkingDir: root,
  bundle: true,
  platform: "node",
  target: "node20.19",
  mainFields: ["module", "main"],
  minify: true,
  external: ["@vscode/ripgrep", "koffi"],
  logLevel: "warning",
};

/** The imported paths of each package that is left out of the program, by the file that it goes to. */
const vendored = new Map();

const vendoring = {
  name: "vendoring",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\.\/vendor\//, namespace: "vendor" }, () => ({ external: true }));
    onResolve({ filter: /^[@\w]/, namespace: "file" }, ({ path, importer }) => {
      const stays = /^node:/.test(path) || INLINE.test(path) || common.external.includes(path);
      return stays || !importer.startsWith(`${root}src`) ? undefined : { path, namespace: "vendor" };
    });
    onLoad({ filter: /./, namespace: "vendor" }, ({ path }) => {
      const file = `vendor/${/^@?([\w.-]+)/.exec(path)[1]}.cjs`;
      vendored.set(file, [...(vendored.get(file) ?? []), path]);
      return { contents: `module.exports = require("./${file}")["${path}"]();` };
    });
  },
};

/** Gives each path as Node gives a CommonJS module to an importer: its default export, with the named ones on it. */
function vendorEntry(paths) {
  const loaders = paths.map((path) => `exports["${path}"] = () => merged(require("${path}"));`);
  const merged = `const merged = (m) =>
    m.__esModule && m.default ? Object.assign(typeof m.default === "function" ? m.default : { ...m.default }, m) : m;`;
  return [merged, ...loaders].join("\n");
}

rmSync(`${root}dist`, { recursive: true, force: true });

// One CommonJS file in which a module runs when it is first imported. Split ES modules start 25 ms slower.
await build({
  ...common,
  entryPoints: ["src/main.ts"],
  outfile: "dist/coppice.cjs",
  format: "cjs",
  supported: { "dynamic-import": false },
  define: { "import.meta.url": "__filename" },
  plugins: [vendoring],
});

await Promise.all([
  ...Array.from(vendored, ([file, paths]) =>
    build({
      ...common,
      stdin: { contents: vendorEntry(paths), resolveDir: root },
      outfile: `dist/${file}`,
      format: "cjs",
    }),
  ),
  build({ ...common, entryPoints: ["src/store/index.ts"], outfile: "dist/store.js", format: "esm" }),
  bundlePage(root),
]);
