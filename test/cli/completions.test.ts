import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { installation, PROGRAM } from "../support/cli.ts";

test("bash completes commands, their options and session ids", async () => {
  const coppice = installation({ env: { COPPICE_MODEL: "offline/echo" } });
  await coppice.ok("a prompt");
  const script = await coppice.ok("completions", "bash");
  const complete = (...words: string[]) => {
    const call = `COMP_WORDS=(coppice "$@"); COMP_CWORD=$#; _coppice; echo "\${COMPREPLY[*]}"`;
    const source = `coppice() { "${process.execPath}" "${PROGRAM}" "$@"; }\n${script}\n${call}`;
    return execFileSync("bash", ["-c", source, "bash", ...words], { cwd: coppice.cwd, env: coppice.env })
      .toString()
      .trim();
  };
  expect(complete("comp")).toBe("completions compact");
  expect(complete("show", "--a")).toBe("--all");
  expect(complete("--no")).toBe("--no-save");
  expect(complete("show", "-s", "")).toBe((await coppice.json("path")).id);
});
