// Real files of other tools, against values that were computed from them without this importer.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { continueEveryBranch } from "../import/continuing.ts";
import { importPaths, importText, messagesOf, totals } from "../import/importing.ts";
import { installation } from "../support/cli.ts";
import { mockModel } from "../support/mock-model-fixture.ts";
import { fsck } from "../support/scratch.ts";
import { memoryStore } from "../support/stores.ts";

const FOLDER = fileURLToPath(new URL("../../../shared/sessions", import.meta.url));
const linesOf = (file: string) => readFileSync(`${FOLDER}/${file}`, "utf8").trimEnd().split("\n");
const expected = linesOf("index.tsv")
  .slice(1)
  .map((line) => line.split("\t"))
  .map(([file = "", calls, first = "", last = ""]) => ({
    file,
    calls: Number(calls),
    first: JSON.parse(first),
    last: JSON.parse(last),
  }));

test.each(expected)("$file has its calls and prompts", async ({ file, calls, first, last }) => {
  const { report, sessions } = await importPaths(memoryStore(), [`${FOLDER}/${file}`]);
  expect(report).toMatchObject({ failures: [], skipped: { damaged: 0, unknown: 0 } });
  const all = sessions.map(messagesOf);
  expect(all.flat().flatMap(({ toolCalls = [] }) => toolCalls)).toHaveLength(calls);
  const prompts = all
    .filter(([root]) => !root.lineage)
    .flatMap((messages) => messages.filter(({ kind }) => kind === "user").sort((a, b) => a.time - b.time))
    .map(({ text }) => text.replace(/\s+/g, " ").trim());
  expect(prompts[0].slice(0, first.length)).toBe(first);
  expect(prompts.at(-1).slice(0, last.length)).toBe(last);
  expect(prompts.filter((text) => /^(<[a-z_-]+>|Caveat:|\[Request interrupted|# AGENTS)/.test(text))).toEqual([]);
});

test.each(expected.filter(({ file }) => file.startsWith("codex/")))(
  "$file adds up to Codex's own total",
  async ({ file }) => {
    const counts = linesOf(file).map((line) => JSON.parse(line).payload.info?.total_token_usage);
    const { input_tokens: input, output_tokens: output, cached_input_tokens: cached } = counts.findLast(Boolean);
    const { session } = await importPaths(memoryStore(), [`${FOLDER}/${file}`]);
    expect(totals(session)).toMatchObject({ input, output, cached });
  },
);

test.each(expected.filter(({ file }) => file.endsWith(".jsonl")))(
  "$file gives the same when imported as it grows",
  async ({ file }) => {
    const bytes = readFileSync(`${FOLDER}/${file}`);
    const whole = (await importText(bytes)).session;
    const store = memoryStore();
    for (let part = 1; part <= 12; part++) await importText(bytes.subarray(0, (bytes.length * part) / 12), store);
    const [grown, once] = [store.open(whole.id), whole].map((session) => ({
      branches: session.branches().size,
      others: messagesOf(session).flatMap(({ kind, source }) => (kind === "assistant" ? [] : [source])),
      calls: messagesOf(session).flatMap(({ toolCalls = [] }) => toolCalls),
      totals: totals(session),
    }));
    expect(grown).toEqual(once);
  },
);

test("all of them pass fsck, import once, and continue on every branch", async () => {
  const { home, json } = installation();
  const imported = await json("import", FOLDER);
  expect(imported).toHaveLength(32);
  for (const { path } of imported) expect(fsck(path)).toBe("");
  expect((await json("import", FOLDER)).filter(({ added }: any) => added > 0)).toEqual([]);
  expect(await continueEveryBranch(home, await mockModel(() => "Fine."))).toBe(35);
});
