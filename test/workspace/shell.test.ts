import { spawn, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { mask, streamMasker } from "../../src/workspace/secrets.ts";
import { cleanEnv, project, scratch } from "../support/scratch.ts";
import { workspace } from "./harness.ts";

const KEY = "sk-test-0123456789s";
const withKey = {
  env: { ...cleanEnv, API_KEY: KEY, COPY: `Bearer ${KEY}`, GIT_DIR: "/nowhere" },
  secrets: { variables: ["API_KEY"], values: [KEY] },
};

/** An orphan that nobody reaps stays as a zombie. */
function isRunning(pid: number) {
  if (process.platform !== "linux") return spawnSync("ps", ["-p", String(pid)]).status === 0;
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
const eventually = (check: () => void) => vi.waitFor(check, { timeout: 30_000 });

test("a command asks, runs in the workspace, and keeps output and errors in order", async () => {
  const root = scratch();
  const { prepare, shell } = workspace(root);
  expect((await prepare("shell", { command: "ls" })).permission).toEqual({ action: "shell", target: "ls" });
  expect(await shell("pwd; echo a >&2; echo b; echo c > /dev/stderr; cat; exit 3")).toEqual({
    text: `${root}\na\nb\nc\n[Exit code 3]`,
    failure: "error",
    exitCode: 3,
  });
  expect(await shell("true")).toEqual({ text: "[no output]", exitCode: 0 });
  expect((await shell("kill -9 $$")).text).toBe("[Killed by SIGKILL]");
  await expect(shell("echo \0")).rejects.toThrow("contains NUL");
});

test("a time-out kills a command that ignores SIGTERM", async () => {
  const outcome = await workspace(scratch()).call("shell", { command: "trap '' TERM; sleep 600", timeout: 0.2 });
  expect(outcome).toEqual({ text: "[Timed out after 0.2 seconds]", failure: "error" });
});

test("cancelling kills children, also those in a group of their own", async () => {
  const { shell, chunks, controller } = workspace(scratch());
  const running = shell("sleep 600 & a=$!; set -m; (trap '' TERM; sleep 600) & echo $a $!; wait");
  await eventually(() => expect(chunks.join("")).toMatch(/\n/));
  const pids = chunks.join("").trim().split(" ").map(Number);
  expect(pids.map(isRunning)).toEqual([true, true]);
  controller.abort();
  expect(await running).toMatchObject({ failure: "interrupted", exitCode: null });
  await eventually(() => expect(pids.map(isRunning)).toEqual([false, false]));
});

test("a background process outlives its command, but not a killed Coppice", async () => {
  const [root, temporary] = [project(), scratch()];
  const outfile = join(scratch(), "host.mjs");
  const contents = `import { runCommand } from "./src/workspace/index.ts";
    const options = { root: process.cwd(), env: process.env, secrets: { variables: [], values: [] } };
    const control = { signal: new AbortController().signal, onOutput: (chunk) => process.stdout.write(chunk) };
    await runCommand(options, "sleep 600 & echo $!", control);
    await runCommand(options, "echo $$; sleep 600", control);`;
  buildSync({ stdin: { contents, resolveDir: process.cwd() }, outfile, bundle: true, format: "esm", platform: "node" });
  const host = spawn(process.execPath, [outfile], { cwd: root, env: { ...cleanEnv, TMPDIR: temporary } });
  let output = "";
  host.stdout.on("data", (chunk) => {
    output += chunk;
  });
  await eventually(() => expect(output).toMatch(/^\d+\n\d+\n$/));
  const pids = output.trim().split("\n").map(Number);
  expect(pids.map(isRunning)).toEqual([true, true]);
  expect(readdirSync(temporary)).toHaveLength(1);
  host.kill("SIGKILL");
  await eventually(() => expect(readdirSync(temporary)).toEqual([]));
  await eventually(() => expect(pids.map(isRunning)).toEqual([false, false]));
});

test("keys are absent from the environment and masked in every tool's output", async () => {
  const { shell, call, chunks, prepare } = workspace(scratch({ "a.txt": `key=${KEY}\n` }), withKey);
  expect((await shell('echo "[$API_KEY$COPY$GIT_DIR]"')).text).toBe("[]\n");
  expect((await shell("head -c 10 a.txt; sleep 0.1; tail -c +11 a.txt")).text).toBe("key=[masked key]\n");
  expect(chunks.join("")).toBe("[]\nkey=[masked key]\n");
  expect((await call("read", { path: "a.txt" })).text).toBe("1\tkey=[masked key]");
  expect((await call("grep", { pattern: "key" })).text).toBe("a.txt:1:key=[masked key]");
  expect((await prepare("edit", { path: "a.txt", old_string: "key", new_string: "k" })).permission!.diff).toContain(
    "+k=[masked key]",
  );
  await expect(call("write", { path: "a.txt", content: "k=[masked key]\n" })).rejects.toThrow("would replace a key");
});

test("masking does not depend on where a stream is split", () => {
  const { options } = workspace("/", withKey);
  const pieces = fc.array(fc.constantFrom(KEY, "s", "sk-", "\n", KEY.slice(1), KEY.slice(0, -1)));
  fc.assert(
    fc.property(pieces, fc.integer({ min: 1, max: 30 }), (parts, size) => {
      const text = parts.join("");
      const masker = streamMasker(options);
      const streamed = (text.match(new RegExp(`.{1,${size}}`, "gs")) ?? []).map((chunk) => masker(chunk));
      expect(streamed.join("") + masker("", true)).toBe(mask(options, text));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("long output is cut for the model and kept up to 10 MiB", async () => {
  const { shell } = workspace(scratch());
  const long = await shell("seq 100000");
  expect(long.text).toMatch(/^1\n2\n.*bytes left out.*\n100000\n$/s);
  expect(long.text.length).toBeLessThan(31_000);
  expect(Buffer.from(long.attachments![0]!.data).toString().split("\n")).toHaveLength(100_001);
  const { data } = (await shell("yes | head -c 12000000; echo end")).attachments![0]!;
  expect(10 * 2 ** 20 - data.length).toSatisfy((spare: number) => spare >= 0 && spare < 100);
  expect(Buffer.from(data.subarray(-4)).toString()).toBe("end\n");
});
