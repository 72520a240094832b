// The page is one file, the same whether served or exported. Its policy lets only this script and these styles run.
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

export async function bundlePage(root) {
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
}
