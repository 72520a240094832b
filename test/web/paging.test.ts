import fc from "fast-check";
import { expect, test } from "vitest";
import { GRAPH_PAGE, graphPage, laterCommit, TRANSCRIPT_PAGE, transcriptPage } from "../../src/app/view/paging.ts";
import { graphRows } from "../../src/web/page/graph-rows.ts";
import { Reading } from "../../src/web/page/reading.ts";
import { snapshotSource } from "../../src/web/page/source.ts";

test("a page of a long session reads only a page of commits", () => {
  let reads = 0;
  const read = (commit: string) => {
    reads++;
    return { commit, parents: commit === "0" ? [] : [`${Number(commit) - 1}`], time: Number(commit) };
  };
  expect(transcriptPage(read, "20000").at(0)!.commit).toBe(`${20001 - TRANSCRIPT_PAGE}`);
  expect(graphPage(read, ["20000", "10"]).at(-1)!.commit).toBe(`${20001 - GRAPH_PAGE}`);
  expect(reads).toBeLessThan(TRANSCRIPT_PAGE + GRAPH_PAGE + 5);
  expect(laterCommit(read, ["10", "500"], "10")).toBe(`${10 + TRANSCRIPT_PAGE}`);
  expect(laterCommit(read, ["500"], "490")).toBe("500");
});

test("loading each gap draws every commit once, after its parents, whatever the clocks said", async () => {
  const steps = fc.record({
    back: fc.oneof({ weight: 30, arbitrary: fc.constant(0) }, fc.nat(600)),
    skew: fc.nat(400),
    isStep: fc.boolean(),
  });
  const property = fc.asyncProperty(fc.array(steps, { minLength: 1, maxLength: 900, size: "max" }), async (shape) => {
    const messages = shape.map(({ back, skew, isStep }, at) => {
      const parents = at === 0 ? [] : [`${Math.max(0, at - 1 - back)}`];
      return { commit: `${at}`, parents, time: at + skew, kind: "user" as const, label: "", text: "", isStep };
    });
    const parents = new Set(messages.flatMap((message) => message.parents));
    const tips = messages.map(({ commit }) => commit).filter((commit) => !parents.has(commit));
    const refs = tips.map((commit) => ({ name: commit, commit, type: "branch" as const }));
    const overview = { id: "s", name: "s", branch: tips[0]!, head: tips[0]!, refs };
    const reading = new Reading(snapshotSource({ overview, messages, attachments: {}, blobs: [] }));
    await reading.refresh();
    const rows = () => graphRows(reading.nodes, tips, new Set(tips));
    for (let gap = rows().find((row) => row.isGap); gap; gap = rows().find((row) => row.isGap)) {
      await reading.loadGraph(gap.node.commit);
    }
    const drawn = new Set<string>();
    for (const node of rows().flatMap((row) => row.folded ?? row.node)) {
      expect(!drawn.has(node.commit) && node.parents.every((parent) => drawn.has(parent))).toBe(true);
      drawn.add(node.commit);
    }
    expect(drawn.size).toBe(messages.length);
  });
  await fc.assert(property, { seed: 7, numRuns: 30 });
});
