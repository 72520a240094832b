import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { installation } from "../support/cli.ts";
import { mockModel } from "../support/mock-model-fixture.ts";
import { fsck } from "../support/scratch.ts";

const withTool = () =>
  mockModel(({ prompt, messages }) =>
    messages.at(-1)?.role === "user"
      ? { text: `looking: ${prompt}`, toolCalls: [{ name: "read", arguments: { path: "." } }], delayMs: 30 }
      : `done: ${prompt}`,
  );

test("eight processes continuing one session lose nothing and never interleave turns", async () => {
  const coppice = installation({ env: (await withTool()).env });
  await coppice.ok("the start");
  const prompts = Array.from({ length: 8 }, (_, writer) => [`writer ${writer} a`, `writer ${writer} b`]);
  await Promise.all(
    prompts.map(async (own) => {
      for (const prompt of own) await coppice.ok("-c", prompt);
    }),
  );

  const [{ id, path }, ...others] = await coppice.json("sessions");
  expect(others).toEqual([]);
  fsck(path);
  const session = coppice.store.open(id);
  const asked = new Set<string>();
  for (const tip of session.branches().values()) {
    const messages = session.history
      .conversation(tip)
      .map((entry) => entry.message)
      .slice(2);
    const own = messages.filter(({ kind }) => kind === "user").map(({ text }) => text);
    const said = messages.map(({ kind, text }) => (kind === "tool" ? kind : text));
    expect(said).toEqual(own.flatMap((prompt) => [prompt, `looking: ${prompt}`, "tool", `done: ${prompt}`]));
    for (const prompt of own) asked.add(prompt);
  }
  expect([...asked].sort()).toEqual(["the start", ...prompts.flat()].sort());
});

test("after a kill at any point, the next run works unaided", async () => {
  const mock = await withTool();
  const coppice = installation({ env: mock.env });
  const started = performance.now();
  await coppice.ok("the start");
  const whole = performance.now() - started;
  for (let tenth = 3; tenth <= 10; tenth++) {
    const { child, done } = coppice.start(["-c", `killed ${tenth}`]);
    await sleep((whole * tenth) / 10);
    child.kill("SIGKILL");
    await done;
    expect(await coppice.ok("-c", `after ${tenth}`)).toContain(`done: after ${tenth}`);
  }
  fsck((await coppice.ok("path")).trim());
  const stored = (await coppice.json("show")).map(({ text }: any) => text);
  expect(stored).toEqual(expect.arrayContaining(mock.requests.map(({ prompt }) => prompt)));
});
