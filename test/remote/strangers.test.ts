import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { remoteGit } from "../../src/app/sharing/remote-git.ts";
import { installation } from "../support/cli.ts";
import { cleanEnv, git, project, scratch } from "../support/scratch.ts";
import { spoken } from "../support/stores.ts";
import { bareRemote, machine, noise } from "./machines.ts";

/** A remote with one good session, and stock git's means to spoil it. */
async function published() {
  const [a, remote] = [machine(), bareRemote()];
  const { id, head } = a.start("s", "one");
  await a.command(`/push ${remote} -s ${id} --yes`);
  const pipe = (input: string | Buffer, ...args: string[]) =>
    execFileSync("git", args, { cwd: remote, env: cleanEnv, input }).toString().trim();
  const blob = (data: string | Buffer = "text") => pipe(data, "hash-object", "-w", "--stdin");
  const tree = (...rows: string[]) => pipe(rows.map((row) => `${row}\n`).join(""), "mktree", "--missing");
  const branch = (name: string, oid: string) => git(remote, "update-ref", `refs/heads/sessions/${id}/${name}`, oid);
  const commit = (files: string, message = "note") =>
    branch("main", pipe(message, "commit-tree", "-p", head, tree(`040000 tree ${files}\tfiles`)));
  const plain = () => tree(`100644 blob ${blob()}\ta`);
  return { a, remote, id, head, blob, tree, branch, commit, plain };
}

type Published = Awaited<ReturnType<typeof published>>;

const FAULTS: [string, RegExp, (remote: Published) => unknown][] = [
  ["a newer format", /format 9/, (it) => it.commit(it.plain(), "x\n\nKind: checkpoint\nFormat: 9\n")],
  ["a .git folder", /malformed/, (it) => it.commit(it.tree(`040000 tree ${it.plain()}\t.git`))],
  ["a name that stands for ..", /file named %\.\./, (it) => it.commit(it.tree(`040000 tree ${it.plain()}\t%..`))],
  ["a submodule", /neither file nor folder/, (it) => it.commit(it.tree(`160000 commit ${it.head}\tsub`))],
  ["branches that differ in case", /two of its branches/, (it) => it.branch("MAIN", it.head)],
  [
    "an attachment that is not in its tree",
    /lacks its attachment/,
    (it) => it.commit(it.plain(), `x\n\nKind: user\nFull-Text: attachments/aa/${"a".repeat(38)}.txt\n`),
  ],
  ["too large a file", /100 MiB/, (it) => it.commit(it.tree(`100644 blob ${it.blob(Buffer.alloc(101 << 20))}\tbig`))],
  [
    "too many paths",
    /1,000,000 files/,
    (it) => {
      let folder = it.plain();
      for (let level = 0; level < 7; level++)
        folder = it.tree(...[..."0123456789"].map((name) => `040000 tree ${folder}\t${name}`));
      it.commit(folder);
    },
  ],
];

describe("a pulled session", () => {
  test.each(FAULTS)("with %s is refused, and the store stays as it was", async (_, problem, spoil) => {
    const it = await published();
    spoil(it);
    const b = machine();
    await expect(b.command(`/pull ${it.remote} ${it.id}`)).rejects.toThrow(problem);
    expect(b.store.list()).toEqual([]);
    expect(readdirSync(b.store.scratchFolder)).toEqual([]);
    await expect(it.a.command(`/pull ${it.remote} ${it.id}`)).rejects.toThrow(problem);
    expect(it.a.view(it.id).branches).toEqual({ main: it.head });
  });

  test("is checked in a bundle as well", async () => {
    const it = await published();
    FAULTS[1]![2](it);
    const bundle = join(scratch(), "bad.bundle");
    git(it.remote, "bundle", "create", "-q", bundle, "--all");
    await expect(machine().command(`/pull ${bundle}`)).rejects.toThrow("malformed");
  });

  test("that is bad does not keep the others from syncing", async () => {
    const it = await published();
    const good = it.a.start("good", "one");
    await it.a.command(`/push ${it.remote} -s ${good.id} --yes`);
    FAULTS[1]![2](it);
    const b = machine();
    expect((await b.command(`/sync ${it.remote}`)).filter(({ problem }: any) => problem)).toMatchObject([
      { id: it.id },
    ]);
    expect(b.store.list().map(({ id }) => id)).toEqual([good.id]);
  });

  test("says so if it is set to another agent or model than the user's", async () => {
    const [a, remote] = [machine(), bareRemote()];
    const session = a.start("s", "one");
    session.append({ kind: "event", event: "settings", text: "", agent: "build", model: "openai/theirs" });
    await a.command(`/push ${remote} -s ${session.id} --yes`);
    const [b, c] = [machine({ config: { agent: "plan", model: "mine" } }), machine({ config: { model: "theirs" } })];
    for (const it of [b, c]) await it.command(`/sync ${remote}`);
    expect(b.notices.join()).toContain("the agent build (yours is plan) and the model openai/theirs (yours is mine)");
    expect(c.notices).toEqual([]);
  });

  test("cannot adopt one of our sessions as its subagent", async () => {
    const [a, b, remote] = [machine(), machine(), bareRemote()];
    const ours = b.start("ours", "private");
    const { id } = a.start("s", "one");
    const child = a.store.create({ name: "t", workspace: a.cwd, lineage: { relation: "subtask", session: id } });
    renameSync(child.path, a.store.pathOf(ours.id));
    await a.command(`/push ${remote} -s ${id} --yes`);
    expect(await b.command(`/pull ${remote} ${id}`)).toMatchObject([{ id }]);
    await b.command(`/sync ${remote}`);
    expect(git(remote, "log", "--all")).not.toContain("private");
  });

  test("brings no config, hook or other ref, and can have been pushed with stock git", async () => {
    const [a, b, remote] = [machine(), machine(), bareRemote()];
    const { id, path } = a.start("s", "one");
    git(
      path,
      "push",
      "-q",
      remote,
      `refs/heads/*:refs/heads/sessions/${id}/*`,
      `main:refs/coppice/sessions/${id}/workspace`,
    );
    git(remote, "config", "coppice.workspace", "/elsewhere");
    await b.command(`/pull ${remote} ${id}`);
    const pulled = b.open(id);
    expect(spoken(pulled)).toEqual(["one", "re: one"]);
    expect(pulled.repository.refs.names()).toEqual(["refs/heads/main"]);
    expect(readFileSync(join(pulled.path, "config"), "utf8")).not.toMatch(/elsewhere|remote/);
    expect(existsSync(join(pulled.path, "hooks"))).toBe(false);
  });
});

/** Answers every request with this status, or never. */
async function server(status?: number) {
  const http = createServer(
    (_, response) => status && response.writeHead(status, { "WWW-Authenticate": "Basic" }).end(),
  );
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void http.close().closeAllConnections());
  return { http, host: `127.0.0.1:${(http.address() as AddressInfo).port}` };
}

describe("a remote that does not work", () => {
  test("gets one clear line, without the password", async () => {
    const me = installation();
    me.store.create({ name: "s", workspace: me.cwd });
    const password = noise(1, 12);
    const [down, locked, wrong] = [await server(), await server(401), await server(404)];
    down.http.close();
    const cases: [string, string][] = [
      [`http://me:${password}@${down.host}/r.git`, "cannot be reached"],
      [`http://me:${password}@${locked.host}/r.git`, "refused the login"],
      [`http://${locked.host}/r.git`, "refused the login"],
      [`http://me:${password}@${wrong.host}/r.git`, "is not a git repository"],
      [scratch(), "is not a git repository"],
    ];
    for (const [url, cause] of cases) {
      const { code, stderr } = await me.run(["push", url, "--yes"]);
      expect({ code, lines: stderr.trimEnd().split("\n") }).toEqual({
        code: 1,
        lines: [expect.stringContaining(cause)],
      });
      expect(stderr).not.toContain(password);
    }
  });

  test("is given up on when it stays silent", async () => {
    const { host } = await server();
    const run = remoteGit(machine().app, { signal: new AbortController().signal, progress() {}, mayPrompt: false });
    const answer = await run(["ls-remote", `http://${host}/r.git`], { silenceSeconds: 0.3 });
    expect(answer).toMatchObject({ ok: false, stderr: expect.stringContaining("no answer") });
  });

  test("can be interrupted in the middle of a pull, which leaves nothing", async () => {
    const { remote, id } = await published();
    const folder = scratch();
    writeFileSync(join(folder, "config"), `[uploadpack]\n\tpackObjectsHook = touch ${folder}/started && sleep 60 &&\n`);
    const me = installation({ env: { GIT_CONFIG_GLOBAL: join(folder, "config") } });
    const { child, done } = me.start(["pull", remote, id]);
    await expect.poll(() => existsSync(join(folder, "started")), { timeout: 60_000 }).toBe(true);
    child.kill("SIGINT");
    expect((await done).code).toBe(130);
    expect(readdirSync(me.home, { recursive: true })).toEqual(["tmp"]);
  });
});

test("remotes are named by the user, and the project's origin is never one", async () => {
  const [cwd, origin, team] = [project(), bareRemote(), bareRemote()];
  git(cwd, "remote", "add", "origin", origin);
  const a = machine({ cwd });
  const { id } = a.start("s", "one");
  await expect(a.command(`/push -s ${id} --yes`)).rejects.toThrow("No remote was given");
  await a.command(`/remote add team ${team}`);
  await expect(a.command("/push origin --yes")).rejects.toThrow('no remote "origin"');
  await expect(a.command(`/remote add team ${origin}`)).rejects.toThrow("already");
  expect(await a.command("/share --yes")).toMatchObject({ command: `coppice pull ${team} ${id}` });
  expect(git(origin, "for-each-ref")).toBe("");
  expect(await a.command("/remote remove team")).toEqual([]);
});
