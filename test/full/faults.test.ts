// Real mounts, made by bubblewrap for one shell script each.
import { execFile } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test, vi } from "vitest";
import { contents, packsOf } from "../faults/damage.ts";
import { installation, PROGRAM } from "../support/cli.ts";
import { mockModel } from "../support/mock-model-fixture.ts";
import { fsck, scratch } from "../support/scratch.ts";

/** `run NAME ARGS` runs the program and keeps its output and exit code under that name. */
async function within(
  mounts: string[],
  { cwd, env }: ReturnType<typeof installation>,
  script: string,
  out = scratch(),
) {
  const run = `run() { name=$1; shift; "$NODE" "$PROGRAM" "$@" </dev/null >"$OUT/$name.out" 2>"$OUT/$name.err"; echo $? >"$OUT/$name.code"; }`;
  await promisify(execFile)(
    "bwrap",
    ["--dev-bind", "/", "/", "--die-with-parent", ...mounts, "sh", "-c", `${run}\n${script}`],
    {
      cwd,
      env: { ...env, NODE: process.execPath, PROGRAM, OUT: out, TMPDIR: out },
    },
  );
  return (name: string) => {
    const [stdout, stderr, code] = ["out", "err", "code"].map((end) =>
      fs.readFileSync(join(out, `${name}.${end}`), "utf8"),
    );
    return { stdout: stdout!, stderr: stderr!, code: Number(code) };
  };
}

test("when the disk fills in mid-turn, the user is told and the reply is kept", async () => {
  const out = scratch();
  const mock = await mockModel(async ({ prompt }) => {
    if (prompt === "fill") {
      fs.writeFileSync(join(out, "asked"), "");
      await vi.waitFor(() => fs.statSync(join(out, "full")), { timeout: 60_000 });
    }
    return `the reply to ${prompt}`;
  });
  const coppice = installation({ env: mock.env });
  fs.mkdirSync(coppice.home);
  const script = `
    run start start
    run fill -c fill &
    until [ -e "$OUT/asked" ] || [ -e "$OUT/fill.code" ]; do sleep 0.05; done
    cat /dev/zero >"$COPPICE_HOME/filler" 2>/dev/null
    touch "$OUT/full"; wait
    run refused -c refused; run listed sessions
    rm "$COPPICE_HOME/filler"
    run next -c next; run show show; run doctor doctor --json`;
  const result = await within(["--size", "1048576", "--perms", "0700", "--tmpfs", coppice.home], coppice, script, out);

  const { stdout, stderr, code } = result("fill");
  expect([code, stdout.trim()]).toEqual([1, "the reply to fill"]);
  expect(stderr).toMatch(/could not be saved.*no space.*Free some disk space/);
  expect(fs.readFileSync(/Its text is in (\S+\.txt)/.exec(stderr)![1]!, "utf8")).toContain("the reply to fill");
  expect(result("refused")).toMatchObject({ code: 1, stderr: expect.stringMatching(/no space/) });
  expect(mock.requests.map(({ prompt }) => prompt)).toEqual(["start", "fill", "next"]);
  expect([result("listed").code, result("next").code]).toEqual([0, 0]);
  expect(result("show").stdout).toMatch(/the reply to start.*fill.*the reply to next/s);
  expect(JSON.parse(result("doctor").stdout)).toMatchObject({ ok: true, findings: [] });
});

test("a read-only store can be read in every way, and a write is refused before the model is called", async () => {
  const mock = await mockModel(({ prompt }) => `the reply to ${prompt}`);
  const coppice = installation({ env: mock.env });
  await coppice.ok("the start");
  fs.rmSync(join(coppice.home, "cache"), { recursive: true, force: true });
  const before = contents(coppice.home);
  const reads = [
    "sessions",
    "show",
    "tree",
    "log",
    "path",
    "stats",
    "lineage",
    "doctor",
    "search start",
    "git -- log",
    "export $OUT/e.json",
  ];
  const writes = ["-c more", "another", "fork --at HEAD", "rename x", "undo", "delete --yes"];
  const script = [...reads, ...writes, "-c --no-save unsaved"].map((args, at) => `run ${at} ${args}`).join("\n");
  const result = await within(["--ro-bind", coppice.home, coppice.home], coppice, script);

  for (const [at, args] of reads.entries()) expect(result(`${at}`), args).toMatchObject({ code: 0 });
  for (const args of ["show", "search start"]) expect(result(`${reads.indexOf(args)}`).stdout).toContain("the start");
  for (const [at, args] of writes.entries()) {
    expect(result(`${reads.length + at}`), args).toMatchObject({ code: 1, stderr: expect.stringMatching(/read-only/) });
  }
  expect(mock.requests.map(({ prompt }) => prompt)).toEqual(["the start", "unsaved"]);
  expect(contents(coppice.home)).toEqual(before);
});

test.each(["--bind", "--ro-bind"])(
  "a session on a mount of its own (%s) is forked without hard links",
  async (bind) => {
    const coppice = installation({ env: { COPPICE_MODEL: "offline/echo" } });
    await coppice.ok("the start");
    await coppice.ok("-c", "and more");
    const parent = (await coppice.ok("path")).trim();
    const result = await within([bind, parent, parent], coppice, "run fork fork --at HEAD --json");
    const fork = JSON.parse(result("fork").stdout);
    expect(new Set(packsOf(fork.path).map((pack) => fs.statSync(pack).nlink))).toEqual(new Set([1]));
    fs.rmSync(parent, { recursive: true });
    fsck(fork.path);
    expect(await coppice.ok("show", "-s", fork.id)).toMatch(/the start.*and more/s);
  },
);
