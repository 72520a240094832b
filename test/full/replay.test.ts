import { join } from "node:path";
import { expect, test } from "vitest";
import { contents, obey } from "../files/agent.ts";
import { installation } from "../support/cli.ts";
import { mockModel } from "../support/mock-model-fixture.ts";
import { git, project, scratch, writeFiles } from "../support/scratch.ts";

/** What the original ran as nothing, and the replay's model runs for real. */
const inReplay = (command: string) => `[ $MODEL = mock ] || { ${command}; }`;

test.each(["main", "linked"])(
  "a replay from a %s worktree leaves files, refs, stash and worktrees identical",
  async (kind) => {
    const main = project({ a: "a\n" });
    const linked = join(scratch(), "linked");
    git(main, "worktree", "add", "-q", linked);
    const cwd = kind === "main" ? main : linked;
    writeFiles(cwd, { a: "stashed\n" });
    git(cwd, "stash", "-q");
    const outside = scratch();
    const { ok, json, store } = installation({ cwd, env: (await mockModel(obey)).env });
    const steps = [
      `echo absolute >> ${cwd}/a && cat a`,
      `cd ${cwd} && git checkout -qb topic && git commit -qam Replayed && git log --format=%an && git tag v1`,
      "echo s >> a && git stash -q && git worktree add -q inner && git gc -q --prune=now && git fsck && echo done",
      `echo x > ${outside}/file; git -C ${kind === "main" ? linked : main} branch elsewhere`,
    ];
    for (const step of steps) await ok("--yes", "-c", inReplay(step));
    await ok("--yes", "-c", JSON.stringify({ name: "write", arguments: { path: `${cwd}/written`, content: "w" } }));
    const state = () => [main, linked, outside].map((folder) => contents(folder, { withGit: true }));
    const before = state();

    const { history, head } = store.open((await json("replay", "-m", "other", "--yes")).id);
    expect(state()).toEqual(before);
    const results = history.conversation(head).flatMap(({ message }) => (message.kind === "tool" ? message : []));
    expect(results.slice(0, 3).map(({ text }) => text)).toEqual(["a\nabsolute\n", "test\ntest\n", "done\n"]);
    expect(results.slice(3).map(({ failure }) => failure)).toEqual(["error", undefined]);
    expect(history.file(head, "written")?.data.toString()).toBe("w");
  },
);

test("without --yes and with nobody to ask, a replay's commands are denied as a chat's are", async () => {
  const { ok, json } = installation({ cwd: project(), env: (await mockModel(obey)).env });
  await ok("--yes", "echo x > a");
  expect(await ok("show", "-s", (await json("replay")).id)).toContain("Permission denied");
});
