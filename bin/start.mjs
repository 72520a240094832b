// `npm start`: runs this checkout in the folder that npm was called from, bundling it first if it has changed.
import { readdirSync } from "node:fs";
import { modified, root } from "./setup.mjs";

const sources = ["package-lock.json", ...readdirSync(`${root}src`, { recursive: true }).map((path) => `src/${path}`)];
const bundled = modified("dist/coppice.cjs");
if (sources.some((path) => modified(path) > bundled)) await import("./bundle.mjs");

process.chdir(process.env.INIT_CWD ?? ".");
await import("./coppice.cjs");
