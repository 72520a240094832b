// Installs the locked dependencies unless they are there already, so that a fresh clone needs no step of its own.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

export function modified(path) {
  return statSync(root + path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

if (modified("node_modules/.package-lock.json") < modified("package-lock.json") || !modified("node_modules/esbuild")) {
  // The flags undo what an enclosing `npm install -g` or `npm pack --dry-run` passes down.
  const flags = "--include=dev --ignore-scripts --global=false --location=project --dry-run=false --no-audit --no-fund";
  execSync(`npm ci --prefix . ${flags}`, { cwd: root, stdio: ["ignore", process.stderr, process.stderr] });
}
