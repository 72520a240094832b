import { execFile } from "node:child_process";
import { cpSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { everything, fakeKey, remoteBranches } from "../remote/machines.ts";
import { PLANTS } from "../remote/plants.ts";
import { barePath, gitea, httpBackend, PASSWORD, type Server, sshd } from "../remote/servers.ts";
import { installation } from "../support/cli.ts";
import { fsck, git, project, scratch, writeFiles } from "../support/scratch.ts";

/** Two homes, each with its own clone of one project. */
async function twoHomes({ url, env }: Server) {
  const [first, second] = [project(), scratch()];
  git(second, "clone", "-q", first, ".");
  const home = (cwd: string) => installation({ cwd, env: { ...env, COPPICE_MODEL: "offline/echo" } });
  const homes = [home(first), home(second)] as const;
  for (const it of homes) expect(await it.ok("remote", "add", "team", url)).not.toContain(PASSWORD);
  return homes;
}

/** A copy of the server's repository, which may belong to another user. */
function stored({ repository }: Server) {
  const copy = scratch();
  cpSync(repository, copy, { recursive: true });
  return copy;
}

test.each([barePath, httpBackend, sshd, gitea].map((start) => [start.name, start] as const))(
  "%s: two homes diverge, sync in both orders and end equal, and no key leaves",
  async (_, start) => {
    const server = await start();
    const [a, b] = await twoHomes(server);
    await a.ok("where do we begin");
    const { id } = await a.json("share", "team", "--yes");
    await b.ok("sync", "team");
    expect(await b.json("sessions")).toMatchObject([{ id, workspace: b.cwd }]);

    for (const [round, [first, second]] of [
      [a, b],
      [b, a],
    ].entries()) {
      await second!.ok("checkout", first!.store.open(id).branch);
      await first!.ok("-c", `first in round ${round}`);
      await second!.ok("-c", `second in round ${round}`);
      await first!.ok("sync", "team");
      expect((await second!.run(["sync", "team"])).stderr).toContain("both sides went on");
      await first!.ok("sync", "team");
    }
    const branches = remoteBranches(stored(server), id);
    expect(Object.keys(branches)).toHaveLength(3);
    for (const home of [a, b]) {
      expect(await home.ok("sync", "team")).toBe("Everything is up to date.\n");
      expect(Object.fromEntries(home.store.open(id).branches())).toEqual(branches);
      fsck(home.store.pathOf(id));
    }

    const clone = scratch();
    await promisify(execFile)("git", ["clone", "-q", server.url, clone], { env: a.env });
    const subjects = git(clone, "log", "--all", "--format=%s").split("\n");
    expect(subjects.filter((subject) => subject.startsWith("user: "))).toHaveLength(5);

    const planted = Object.values(PLANTS).map((plant, at) => {
      plant(a.store.open(id), fakeKey(at));
      return fakeKey(at).slice(0, 12);
    });
    const refused = await a.run(["push", "team", "--yes"]);
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining(`Found ${planted.length} secrets`) });
    await a.ok("push", "team", "--redact");
    const seen = everything(stored(server)) + refused.stderr;
    expect(seen).toContain("[redacted]");
    for (const secret of [...planted, PASSWORD]) expect(seen).not.toContain(secret);

    git(stored(server), "fsck", "--strict");
    await a.ok("unshare", "team", "--yes");
    expect(git(stored(server), "log", "--all")).not.toContain("where do we begin");
  },
);

test("on Gitea, the addresses open the conversation and a diff", async () => {
  const [a] = await twoHomes(await gitea());
  await a.ok("why is the build slow");
  const { url } = await a.json("share", "--yes");
  expect(await a.ok("url")).toBe(`${url}\n`);
  const page = (address: string) =>
    expect.poll(async () => (await fetch(address)).text(), { timeout: 60_000, interval: 500 });
  await page(url).toMatch(/assistant: .*user: why is the build slow/s);

  writeFiles(a.cwd, { "notes.txt": "cachetheinstall\n" });
  await page((await a.json("diff", "--share")).url).toContain("cachetheinstall");
});

test("sshd without the key gets one line, and no prompt", async () => {
  const server = await sshd();
  const command = server.env!.GIT_SSH_COMMAND!.replace(/user$/, "host");
  const { code, stderr } = await installation({ env: { GIT_SSH_COMMAND: command } }).run(["sync", server.url]);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(/^.*refused the login.*\n$/) });
});
