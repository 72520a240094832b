import { writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { scratch } from "../support/scratch.ts";
import { memoryStore } from "../support/stores.ts";
import { importPaths, messagesOf } from "./importing.ts";
import { exported, richSession } from "./rich-session.ts";
import { documentSamples, jsonl, lineSamples, sampleFiles } from "./samples.ts";

const ODD = [
  undefined,
  null,
  true,
  0,
  -1,
  1.5,
  1e300,
  "",
  "\0\n\ud800",
  "__proto__",
  "../..",
  [],
  [null],
  [[]],
  {},
  { toString: 1 },
];

/** Every field and element, as its holder and key. */
function slots(value: any): [any, string][] {
  if (typeof value !== "object" || value === null) return [];
  return Object.keys(value).flatMap((key): [any, string][] => [[value, key], ...slots(value[key])]);
}

/** Replaces values with odd ones, or with others from the same file, which makes loops and repeated ids. */
function mutated(sample: unknown, edits: [number, number][]) {
  const copy = JSON.parse(JSON.stringify(sample));
  for (const [where, what] of edits) {
    const all = slots(copy);
    const [holder, key] = all[where % all.length]!;
    const [donor, donorKey] = all[what % all.length]!;
    holder[key] = structuredClone(what % 2 ? ODD[(what >> 1) % ODD.length] : donor[donorKey]);
  }
  return copy;
}

async function survives(file: string, content: string | Uint8Array) {
  writeFileSync(file, content);
  const { store, report, sessions } = await importPaths(memoryStore(), [file]);
  for (const { problem } of report.failures)
    expect(problem).toMatch(
      /^(It is not a session|It is empty|Its JSON is cut|The export is damaged|It was exported by a newer|.* is not a path inside)/,
    );
  for (const session of sessions) expect(messagesOf(session).length).toBeGreaterThan(0);
  expect(store.list().filter(({ status }) => status !== "idle")).toEqual([]);
  expect((await importPaths(store, [file])).report.sessions.filter(({ added }) => added > 0)).toEqual([]);
}

const edits = fc.array(fc.tuple(fc.noBias(fc.nat(9999)), fc.noBias(fc.nat(9999))), { minLength: 1, maxLength: 12 });
const coppice = JSON.parse(exported(richSession(memoryStore())));
const runs = { seed: 6, numRuns: 40 };

test.each(Object.entries({ ...lineSamples, ...documentSamples, coppice }))(
  "%s with changed values",
  async (name, sample) => {
    const file = `${scratch()}/input`;
    const write = name in lineSamples ? jsonl : JSON.stringify;
    await fc.assert(
      fc.asyncProperty(edits, (changes) => survives(file, write(mutated(sample, changes)))),
      runs,
    );
  },
);

test.each(Object.entries(sampleFiles))("%s with changed bytes", async (_, text) => {
  const file = `${scratch()}/input`;
  const property = fc.asyncProperty(edits, (changes) => {
    const bytes = Buffer.from(text);
    for (const [where, what] of changes) bytes[where % bytes.length] = what;
    return survives(file, bytes);
  });
  await fc.assert(property, { ...runs, numRuns: runs.numRuns / 4 });
});
