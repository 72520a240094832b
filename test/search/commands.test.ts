import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import type { Message } from "../../src/store/index.ts";
import { installation } from "../support/cli.ts";
import { assistant, sessionWith, user } from "../support/stores.ts";

const at = (time: string, message: Message): Message => ({ ...message, time: Date.parse(time) });

test("search looks in this workspace, or all, or one session, and says when there is more", async () => {
  const { store, cwd, json, run, ok } = installation();
  const here = store.create({ name: "Here", workspace: cwd });
  const far = sessionWith(store, "a needle far away");
  const { commit } = here.append(user("the Needle\x1b[31m is here"));
  expect(await json("search", "needle")).toMatchObject([
    { session: here.id, commit, snippet: "the Needle␛[31m is here" },
  ]);
  expect(await json("search", "needle", "-s", far.id)).toMatchObject([{ session: far.id }]);
  expect(await json("search", "needle", "--all", "--limit", "0")).toHaveLength(2);
  expect(await ok("search", "needle")).toBe(
    `${here.id}  Here\n  ${commit.slice(0, 8)}  user, just now  the Needle␛[31m is here\n`,
  );
  expect((await run(["search", "needle", "--all", "-n", "1"])).stderr).toContain("more hits than the newest 1");
  expect(await run(["search", "far away", "--json"])).toEqual({
    code: 0,
    stdout: "[]\n",
    stderr: expect.stringContaining("--all"),
  });
});

test("search takes days in the local time zone, and names a wrong filter", async () => {
  const { store, cwd, json, run } = installation({ env: { TZ: "Asia/Tokyo" } });
  const session = store.create({ name: "s", workspace: cwd });
  session.append(at("2026-03-13T14:59Z", user("note before")));
  session.append(at("2026-03-13T15:00Z", user("note first")));
  session.append(at("2026-03-14T14:59Z", assistant("note last")));
  session.append(at("2026-03-14T15:00Z", user("note after")));
  session.append(user("note now"));
  const found = async (...filters: string[]) => (await json("search", "note", ...filters)).map((hit) => hit.snippet);
  expect(await found("--since", "2026-03-14", "--until", "2026-03-14")).toEqual(["note last", "note first"]);
  expect(await found("--since", "1h")).toEqual(["note now"]);
  expect(await found("--kind", "Assistant,tool", "-m", "MOCK")).toEqual(["note last"]);
  for (const wrong of [
    ["--since", "2026-02-30"],
    ["--until", "soon"],
    ["--kind", "robot"],
  ]) {
    expect(await run(["search", "note", ...wrong])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(wrong[1]!),
    });
  }
});

test("searches that run at once, or are killed, leave an index that gives every hit", async () => {
  const { store, home, json, start } = installation();
  for (let count = 0; count < 30; count++) sessionWith(store, `needle ${count}`);
  const words = ["search", "needle", "--all"];
  const killed = start(words);
  const together = [json(...words), json(...words), json(...words)];
  await Promise.race(together);
  killed.child.kill("SIGKILL");
  await killed.done;
  for (const hits of [...(await Promise.all(together)), await json(...words)]) expect(hits).toHaveLength(30);
  expect(readdirSync(`${home}/cache/search`).filter((name) => !name.startsWith("tmp_")).length).toBeLessThan(3);
});

test("stats counts every branch, a shared commit once, and nothing unknown as 0", async () => {
  const { store, cwd, json, ok } = installation({ env: { TZ: "UTC" } });
  const reply = (model: string, more: object) => ({ ...assistant("hi"), model, ...more }) as Message;
  const session = store.create({ name: "s", workspace: cwd });
  const root = session.head;
  session.append(
    at("2026-03-14T10:00Z", reply("a/paid", { usage: { input: 1000, output: 10, cached: 400 }, cost: 1.5 })),
  );
  store
    .fork(session, session.head)
    .append(at("2026-03-15T10:00Z", reply("a/paid", { usage: { input: 500, output: 5 } })));
  session.switchTo(session.createBranch("other", root));
  session.append(
    at("2026-03-15T11:00Z", {
      kind: "checkpoint",
      reason: "compact",
      text: "",
      model: "a/paid",
      usage: { input: 1, output: 1 },
      cost: 0.5,
    }),
  );
  store.create({ name: "t", workspace: "/far" }).append(at("2026-03-16T10:00Z", reply("b/silent", {})));

  const stats = await json("stats");
  expect(stats.total).toEqual({
    requests: 4,
    input: 1501,
    output: 16,
    cached: 400,
    cost: 2,
    withoutTokens: 1,
    withoutCost: 2,
  });
  expect(stats.models[1]).toEqual({ model: "b/silent", requests: 1, withoutTokens: 1, withoutCost: 1 });
  expect(stats.workspaces).toMatchObject([{ workspace: cwd, requests: 3 }, { workspace: "/far" }]);
  expect((await ok("stats")).replace(/ +/g, " ").split("\n").slice(0, 4)).toEqual([
    "Day Requests In Cached Out Cost",
    "2026-03-14 1 1.0k 400 10 $1.50",
    "2026-03-15 2 501 unknown 6 $0.50+",
    "2026-03-16 1 unknown unknown unknown unknown",
  ]);
  expect((await json("stats", "--here")).total.requests).toBe(3);
  session.append(reply("a/paid", { cost: 0 }));
  expect((await json("stats", "--days", "1")).total).toMatchObject({ requests: 1, cost: 0 });
});
