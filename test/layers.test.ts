import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const PARTS = ["core", "store", "providers", "workspace", "agent", "remote", "import", "export"];
const FRONT_END = ["core", "app", "commands"];
const MAY_IMPORT: Record<string, string[]> = {
  core: [],
  store: ["core"],
  providers: ["core"],
  workspace: ["core"],
  agent: ["core"],
  remote: ["core", "store"],
  import: ["core", "store"],
  export: ["core", "store"],
  app: PARTS,
  commands: ["core", "app"],
  cli: FRONT_END,
  tui: FRONT_END,
  web: FRONT_END,
  acp: FRONT_END,
  mcp: FRONT_END,
};

const sources = readdirSync("src", { recursive: true, encoding: "utf8" })
  .filter((path) => /\/.*\.tsx?$/.test(path))
  .map((path) => ({ path, layer: path.split("/")[0]!, text: readFileSync(join("src", path), "utf8") }));

test("code runs only in the directions of the architecture; types may be named from anywhere above core", () => {
  const wrong = sources.flatMap(({ path, layer, text }) => {
    const code = MAY_IMPORT[layer]?.includes("app") ? text.replace(/^(im|ex)port type [^;]+;/gm, "") : text;
    return [...code.matchAll(/(?:from |import\()"(\.[^"]+\.tsx?)"/g)]
      .map(([, target]) => join(dirname(path), target!))
      .filter((target) => ![layer, ...(MAY_IMPORT[layer] ?? [])].includes(target.split("/")[0]!))
      .map((target) => `${path} imports ${target}`);
  });
  expect(wrong).toEqual([]);
});

test("only providers uses openai, and the store reads no environment and prints nothing", () => {
  const matching = (pattern: RegExp) => sources.filter(({ text }) => pattern.test(text));
  expect(new Set(matching(/from "openai[/"]/).map(({ layer }) => layer))).toEqual(new Set(["providers"]));
  expect(matching(/process\.(env|std)|console\./).filter(({ layer }) => layer === "store")).toEqual([]);
});
