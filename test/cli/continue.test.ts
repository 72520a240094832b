import { renameSync } from "node:fs";
import { expect, test } from "vitest";
import { installation } from "../support/cli.ts";
import { mockModel } from "../support/mock-model-fixture.ts";
import { git, scratch } from "../support/scratch.ts";

test("with -c, a word that is near a command's name is a prompt", async () => {
  const mock = await mockModel(["ok"]);
  await installation({ env: mock.env }).ok("-c", "three");
  expect(mock.requests[0]?.prompt).toBe("three");
});

test("--no-save finds the session of a project that moved, and -s from elsewhere says where tools work", async () => {
  const mock = await mockModel(() => "ok");
  const folder = scratch({ "old/a.txt": "a" });
  const coppice = installation({ cwd: `${folder}/old`, env: mock.env });
  git(coppice.cwd, "init", "-q");
  await coppice.ok("remember this");
  renameSync(coppice.cwd, `${folder}/new`);
  await coppice.run(["-c", "--no-save", "go on"], { cwd: `${folder}/new` });
  expect(mock.requests[1]?.messages[0]?.text).toBe("remember this");
  const { stderr } = await coppice.run(["-s", "remember this", "go on"], { cwd: folder });
  expect(stderr).toContain(`is from ${folder}/new, but its tools will work here`);
});
