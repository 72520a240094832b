import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { checkConfig } from "../src/app/config/config-schema.ts";
import { COMMON_OPTIONS } from "../src/commands/parse.ts";
import { ALIASES, GROUPS, loadCommand } from "../src/commands/registry.ts";
import { parameterRows, usageOf } from "../src/commands/usage.ts";

const pages = [
  "README.md",
  ...readdirSync("docs")
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
].map((path) => ({ path, text: readFileSync(path, "utf8") }));

const list = (command: any) =>
  parameterRows(command)
    .map(([usage, meaning]) => `- \`${usage}\`: ${meaning}`)
    .join("\n");

test("the command reference is what the definitions say (`npm test -- -u` rewrites it)", async () => {
  const parts = [
    "# Commands",
    "<!-- Generated from the definitions in src/commands by `npm test -- -u`. -->",
    `Each command is \`coppice NAME\` in a shell and \`/NAME\` in the chat and in editors, and is part of the
[HTTP API](http-api.md). A revision is a commit id or prefix, a branch, a tag, \`HEAD\` or \`HEAD~n\`. Where the chat
opens a picker, a shell without a terminal lists the candidates and fails. Results go to stdout, and progress, notices
and errors to stderr. Exit codes: 0 done, 1 failed, 2 wrong usage, 130 interrupted. Every command takes:`,
    list({ options: COMMON_OPTIONS }),
  ];
  for (const [group, commands] of Object.entries(GROUPS)) {
    parts.push(`## ${group}`);
    for (const name of Object.keys(commands)) {
      const command = await loadCommand(name);
      const aliases = [...ALIASES].filter(([, target]) => target === name).map(([alias]) => `Also \`${alias}\`.`);
      const places = command.surfaces?.map(
        (surface) => ({ shell: "a shell", chat: "the chat", remote: "HTTP and editors" })[surface],
      );
      const description = [
        `${command.summary}.`,
        command.details,
        ...aliases,
        places && `Only in ${places.join(" and ")}.`,
      ];
      parts.push(`### ${name}`, `\`${usageOf(name, command)}\``, description.filter(Boolean).join(" "), list(command));
    }
  }
  await expect(`${parts.filter(Boolean).join("\n\n")}\n`).toMatchFileSnapshot("../docs/commands.md");
});

test("every link between pages leads somewhere", () => {
  const anchors = (path: string) =>
    [...readFileSync(path, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title!
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = pages.flatMap(({ path, text }) =>
    [...text.matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([\w-]+))?\)/g)]
      .filter(([, file, anchor]) => {
        const target = file ? join(dirname(path), file) : path;
        return !existsSync(target) || (anchor && !anchors(target).includes(anchor));
      })
      .map(([link]) => `${path}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test("every example of a config is valid", () => {
  const examples = pages.flatMap(({ text }) => [...text.matchAll(/```json\n(.*?)```/gs)].map(([, json]) => json!));
  const configs = examples.filter((json) =>
    /^\{\s*"(model|models|providers|permissions|mcpServers|verify|remotes)"/.test(json),
  );
  expect(configs.length).toBeGreaterThan(2);
  for (const json of configs) checkConfig(JSON.parse(json), json);
});
