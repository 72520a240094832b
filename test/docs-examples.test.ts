import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { installation, PROGRAM } from "./support/cli.ts";
import { git, scratch } from "./support/scratch.ts";

const examplesIn = (page: string) =>
  [...readFileSync(`docs/${page}`, "utf8").matchAll(/```sh\n(.*?)```/gs)].map(([, script]) => script);

test("the examples of the guide, and then those for stock git, run as written", () => {
  const parent = scratch({ "project/README.md": "A project.\n" });
  const { cwd, env } = installation({ cwd: join(parent, "project") });
  const script = [
    `coppice() { "${process.execPath}" "${PROGRAM}" "$@"; }`,
    ...["guide.md", "inspecting-with-git.md"].flatMap(examplesIn),
  ];
  const output = execFileSync("bash", ["-euo", "pipefail", "-c", script.join("\n")], {
    cwd,
    env,
    stdio: ["ignore", "pipe", "pipe"],
    encoding: "utf8",
  });
  expect(output).toContain("user: Why does the login test fail?");
  expect(readFileSync(join(cwd, "login-bug.md"), "utf8")).toContain("smaller example");
  expect(git(join(parent, "sessions.git"), "log", "--all", "--format=%s")).toContain("user: Explain this");
});
