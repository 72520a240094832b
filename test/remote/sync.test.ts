import { chmodSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { placementOf } from "../../src/app/sessions/project-identity.ts";
import { latestSession } from "../../src/app/sessions/resume.ts";
import { moveToTrash } from "../../src/store/trash.ts";
import { installation } from "../support/cli.ts";
import { fsck, git, project, scratch } from "../support/scratch.ts";
import { spoken } from "../support/stores.ts";
import { bareRemote, everything, fakeKey, machine, remoteBranches, talk, writes } from "./machines.ts";

/** Two machines that both have one session. */
async function shared() {
  const [a, b, remote] = [machine(), machine(), bareRemote()];
  const { id } = a.start("Fix the login", "one", "two");
  await a.command(`/push ${remote} -s ${id} --yes`);
  await b.command(`/pull ${remote} ${id}`);
  const sync = async (...order: (typeof a)[]) => {
    for (const side of order)
      for (const { problem } of await side.command(`/sync ${remote}`)) expect(problem).toBeUndefined();
  };
  const expectEqual = async () => {
    expect(b.view(id)).toEqual(a.view(id));
    expect(remoteBranches(remote, id)).toEqual(a.view(id).branches);
    const before = git(remote, "for-each-ref");
    for (const side of [a, b]) {
      expect((await side.command(`/sync ${remote}`)).filter((row: any) => row.changed || row.pushed)).toEqual([]);
      fsck(side.open(id).path);
    }
    expect(git(remote, "for-each-ref")).toBe(before);
  };
  return { a, b, remote, id, sync, expectEqual };
}

describe("push and pull", () => {
  test("carry branches, tags, the name, the active branch, files and subagents", async () => {
    const [a, b, remote] = [machine(), machine(), bareRemote()];
    const session = a.start("first name", "one");
    const { id, head } = session;
    writes(session, "src/a.ts", "code");
    session.switchTo(session.createBranch("try/other", head));
    talk(session, "two");
    session.rename("Better name");
    git(session.path, "tag", "-a", "-m", "note", "v1", head);
    const child = a.store.create({ name: "task", workspace: a.cwd, lineage: { relation: "subtask", session: id } });
    await a.command(`/push ${remote} -s ${id} --yes`);
    await b.command(`/pull ${remote} better name`);

    expect(b.view(id)).toEqual(a.view(id));
    expect(b.chat.session).toMatchObject({ id, branch: "try/other", workspace: b.cwd });
    expect(b.open(id).tags().get("v1")).toBe(head);
    expect(b.open(child.id).head).toBe(child.head);
    expect(b.store.latest(b.cwd)?.id).toBe(id);
    expect(readdirSync(b.cwd)).toEqual([]);
    fsck(b.open(id).path);

    const clone = scratch();
    git(clone, "clone", "-q", remote, ".");
    expect(git(clone, "log", "--format=%s", `origin/sessions/${id}/try/other`)).toContain(
      "assistant: re: two\nuser: two",
    );
  });

  test("the first push shows what will leave and asks; later ones do not", async () => {
    const asked: string[] = [];
    let answer = false;
    const confirm = async (question: string, detail?: string) => asked.push(`${detail}\n${question}`) > 0 && answer;
    const [a, remote] = [machine({ dialogs: { confirm } }), bareRemote()];
    const session = a.start("Plan", "one");
    writes(session, "notes.md", "text");
    await expect(a.command(`/push ${remote} -s ${session.id}`)).rejects.toMatchObject({ code: "cancelled" });
    expect(everything(remote)).toBe("");
    expect(asked[0]).toMatch(/3 messages.*1 branch: main.*1 file: notes\.md.*Send 1 session/s);
    answer = true;
    await a.command(`/push ${remote}`);
    talk(session, "two");
    expect(await a.command(`/push ${remote}`)).toMatchObject([{ pushedCommits: 2 }]);
    expect(asked).toHaveLength(2);
  });

  test("a fork takes neither its parent's later messages nor any private ref", async () => {
    const [a, remote] = [machine(), bareRemote()];
    const parent = a.start("parent", "common");
    const at = parent.head;
    talk(parent, "PRIVATE later");
    const fork = a.store.fork(parent, at);
    git(fork.path, "update-ref", "refs/coppice/workspace", parent.head);
    const bundle = join(scratch(), "fork.bundle");
    await a.command(`/push ${remote} -s ${fork.id} --yes`);
    await a.command(`/bundle ${bundle}`);
    const unpacked = scratch();
    git(unpacked, "clone", "-q", "--mirror", bundle, ".");
    for (const copy of [remote, unpacked]) {
      expect(everything(copy)).toContain("common");
      expect(everything(copy)).not.toContain("PRIVATE");
    }
  });

  test("a push that the remote refuses in part changes nothing there", async () => {
    const [a, remote] = [machine(), bareRemote()];
    writeFileSync(join(remote, "hooks/update"), '#!/bin/sh\ncase "$1" in */side) echo no side; exit 1;; esac\n');
    chmodSync(join(remote, "hooks/update"), 0o755);
    const session = a.start("s", "one");
    session.createBranch("side", session.head);
    await expect(a.command(`/push ${remote} -s ${session.id} --yes`)).rejects.toThrow(/refused the push.*no side/);
    expect(git(remote, "for-each-ref")).toBe("");
  });

  test("without an id, pull offers what is there by name", async () => {
    const { a, remote } = await shared();
    const other = a.start("Other work", "x");
    a.store.create({ name: "task", workspace: a.cwd, lineage: { relation: "subtask", session: other.id } });
    await a.command(`/push ${remote} --all --yes`);
    let labels: string[] = [];
    const pick = async ({ choices }: any) => {
      labels = choices.map((choice: any) => choice.label);
      return { value: choices[0].value, key: "enter" };
    };
    const c = machine({ dialogs: { pick } });
    await c.command(`/pull ${remote}`);
    expect(labels).toEqual(["Other work", "Fix the login"]);
    expect(c.chat.session?.id).toBe(other.id);
  });

  test("git's progress is passed on", async () => {
    const [a, remote] = [machine(), bareRemote()];
    const shown: unknown[] = [];
    a.chat.ui.progress = (text) => void shown.push(text);
    await a.command(`/push ${remote} -s ${a.start("s", "one", "two").id} --yes`);
    expect(shown).toContainEqual(expect.stringMatching(/objects: +\d+%/));
  });

  test("a bundle goes to a colleague and comes back", async () => {
    const [a, b] = [machine(), machine()];
    const { id } = a.start("s", "one");
    const { path } = await a.command(`/bundle -s ${id}`);
    await b.command(`/pull ${path}`);
    talk(b.open(id), "two");
    await a.command(`/pull ${(await b.command("/bundle")).path}`);
    await a.command(`/pull ${path}`);
    expect(spoken(a.chat.session!)).toEqual(["one", "re: one", "two", "re: two"]);
    expect(a.view(id)).toEqual(b.view(id));
  });
});

describe("when both sides went on", () => {
  test.each(["push", "pull", "sync"])("%s keeps both tips, and each side stays on its own", async (command) => {
    const { a, b, id, remote, sync, expectEqual } = await shared();
    talk(a.open(id), "from a");
    talk(b.open(id), "from b");
    await sync(a);
    await b.command(`/${command} ${remote} ${command === "pull" ? id : ""}`);
    await sync(b, a);
    await expectEqual();
    expect(Object.keys(a.view(id).branches)).toEqual(["main", "main-2"]);
    expect(spoken(a.open(id)).at(-1)).toBe("re: from a");
    expect(spoken(b.chat.session!).at(-1)).toBe("re: from b");
    expect(b.notices.join()).toMatch(/both sides went on.*\/merge main /);
    expect(a.notices.join()).toContain("/merge main-2");
  });

  test("the user is told even if the push then fails", async () => {
    const { a, b, id, remote, sync } = await shared();
    talk(a.open(id), "from a");
    await sync(a);
    talk(b.chat.session!, fakeKey(1));
    await expect(b.command(`/push ${remote}`)).rejects.toMatchObject({ code: "secret" });
    expect(b.notices.join()).toContain("both sides went on");
    expect(b.chat.session?.branch).toBe("main-2");
  });

  test("two pushes at the same moment both arrive", async () => {
    const { a, b, id, sync, expectEqual } = await shared();
    talk(a.open(id), "from a");
    talk(b.open(id), "from b");
    await Promise.all([sync(a), sync(b)]);
    await sync(a, b);
    await expectEqual();
    expect(Object.keys(a.view(id).branches)).toHaveLength(2);
  });

  test("the later rename wins", async () => {
    const { a, b, id, sync, expectEqual } = await shared();
    a.open(id).rename("earlier");
    await new Promise((resolve) => setTimeout(resolve, 5));
    b.open(id).rename("later");
    await sync(b, a, b);
    await expectEqual();
    expect(a.view(id).name).toBe("later");
  });

  test("any mix of turns, rewinds, renames and syncs loses nothing and settles", async () => {
    const step = fc.tuple(fc.boolean(), fc.constantFrom("talk", "rewind", "back", "rename", "sync", "sync"));
    const property = fc.asyncProperty(fc.array(step, { minLength: 12, maxLength: 16 }), async (steps) => {
      const { a, b, id, sync, expectEqual } = await shared();
      const said: string[] = [];
      for (const [at, [onA, action]] of steps.entries()) {
        const session = (onA ? a : b).open(id);
        const { branch, head } = session;
        const parent = session.history.entry(head).parents[0] ?? head;
        const others = [...session.branches()].filter(([name]) => name !== branch).map(([, tip]) => tip);
        if (action === "sync") await sync(onA ? a : b);
        if (action === "talk") talk(session, said[said.push(`turn ${at}`) - 1]!);
        if (action === "rewind") session.switchTo(session.createBranch("undo", parent));
        if (action === "back" && session.history.contains(others, head)) session.moveBranch(branch, head, parent);
        if (action === "rename") {
          session.switchTo(session.createBranch("named", head));
          session.moveBranch(branch, head, undefined);
        }
      }
      await sync(a, b, a);
      await expectEqual();
      const texts = a
        .open(id)
        .history.graph(a.open(id).tips())
        .map(({ message }) => message.text);
      expect(texts).toEqual(expect.arrayContaining(["re: two", ...said]));
    });
    await fc.assert(property, { seed: 5, numRuns: 4 });
  });
});

describe("branches that were moved or renamed here", () => {
  test("undoing again and again neither forces nor piles up", async () => {
    const { a, b, id, sync, expectEqual } = await shared();
    a.open(id).switchTo(a.open(id).createBranch("undo", a.open(id).resolve("HEAD~1")));
    for (let round = 0; round < 3; round++) {
      await sync(a);
      if (round === 0) await sync(b);
      const session = a.open(id);
      session.moveBranch(session.branch, session.head, session.resolve("HEAD~1"));
    }
    await sync(a, b);
    await expectEqual();
    expect(Object.keys(a.view(id).branches)).toHaveLength(2);
    for (const side of [a, b]) expect(spoken(side.open(id))).toEqual([]);
  });

  test.each([
    { denyDeletes: "false", branches: ["login"] },
    { denyDeletes: "true", branches: ["login", "main"] },
  ])("a rename travels (denyDeletes $denyDeletes)", async ({ denyDeletes, branches }) => {
    const { a, b, id, remote, sync, expectEqual } = await shared();
    git(remote, "config", "receive.denyDeletes", denyDeletes);
    git(a.open(id).path, "branch", "-m", "main", "login");
    await sync(a, b);
    await expectEqual();
    expect(Object.keys(b.view(id).branches)).toEqual(branches);
    expect(b.open(id).branch).toBe("login");
  });

  test("names that cannot exist side by side both survive", async () => {
    const { a, b, id, sync, expectEqual } = await shared();
    for (const [side, name] of [
      [a, "idea"],
      [b, "Idea/two"],
    ] as const) {
      const session = side.open(id);
      session.switchTo(session.createBranch(name, session.head));
      talk(session, name);
    }
    await sync(a, b, a);
    await expectEqual();
    expect(Object.keys(a.view(id).branches)).toEqual(["Idea-two-2", "idea", "main"]);
  });
});

describe("sync", () => {
  test("pushes only what is shared already, unless told --all", async () => {
    const { a, b, remote, sync } = await shared();
    const { id } = a.start("private", "x");
    await sync(a, b);
    expect(b.store.has(id)).toBe(false);
    await a.command(`/sync ${remote} --all --yes`);
    await sync(b);
    expect(b.store.has(id)).toBe(true);
  });

  test("sessions find their project by its git identity, now or when it arrives", async () => {
    const original = project();
    const [a, remote, clone] = [machine({ cwd: original }), bareRemote(), scratch()];
    const { id } = a.store.create({ name: "s", ...(await placementOf(a.app)) });
    const imported = a.store.create({ name: "s", ...(await placementOf(a.app)), project: undefined, time: 1 });
    await a.command(`/sync ${remote} --all --yes`);
    git(clone, "clone", "-q", original, ".");
    const direct = machine({ cwd: clone });
    await direct.command(`/sync ${remote}`);
    expect(direct.store.list(clone).map(({ id }) => id)).toEqual([id, imported.id]);

    const elsewhere = machine({ cwd: project() });
    await elsewhere.command(`/sync ${remote}`);
    expect(await latestSession(elsewhere.app, elsewhere.chat.ui)).toBeUndefined();
    const later = machine({ cwd: clone, env: { COPPICE_HOME: elsewhere.home } });
    expect((await latestSession(later.app, later.chat.ui))?.id).toBe(id);
  });

  test("notices any change to a session that it remembers as settled", async () => {
    const { a, id, remote, sync } = await shared();
    for (const name of ["x", "y"]) {
      await new Promise((resolve) => setTimeout(resolve, 30));
      await sync(a);
      git(a.open(id).path, "branch", name, "main");
      await sync(a);
      expect(remoteBranches(remote, id)).toHaveProperty(name);
    }
  });

  test("a deleted session does not come back, and an unshared one does not go back", async () => {
    const { a, b, id, remote, sync } = await shared();
    moveToTrash(b.store, [id]);
    await sync(b);
    expect(b.store.has(id)).toBe(false);
    await b.command(`/unshare ${remote} -s ${id} --yes`);
    talk(a.open(id), "more");
    await sync(a);
    expect(git(remote, "for-each-ref")).toBe("");
  });

  test("unshare empties a branch that the host will not delete, and a later push does not force it", async () => {
    const { a, b, id, remote, sync } = await shared();
    git(remote, "symbolic-ref", "HEAD", `refs/heads/sessions/${id}/main`);
    const before = git(remote, "for-each-ref");
    await expect(a.command(`/unshare ${remote} --yes`)).rejects.toThrow("does not let its default branch be emptied");
    expect(git(remote, "for-each-ref")).toBe(before);
    git(remote, "config", "receive.denyNonFastForwards", "false");
    await a.command(`/unshare ${remote} --yes`);
    expect(git(remote, "log", "--all", "--format=%s")).toBe("This session is no longer shared");
    await expect(machine().command(`/pull ${remote}`)).rejects.toThrow("no sessions");

    git(remote, "config", "receive.denyNonFastForwards", "true");
    await expect(a.command(`/push ${remote}`)).rejects.toMatchObject({ code: "denied" });
    expect(a.open(id).branch).toBe("main");
    await a.command(`/push ${remote} --yes`);
    expect(a.notices.at(-1)).toContain("your branch main is now main-2");
    await sync(b);
    expect(b.view(id)).toEqual(a.view(id));
    expect(b.view(id).branches).toEqual({ "main-2": remoteBranches(remote, id)["main-2"] });
    expect(await a.command(`/sync ${remote}`)).toEqual([]);
  });

  test("a session that only someone else shared does not leave unasked", async () => {
    const [a, b, remote] = [machine(), machine(), bareRemote()];
    const { id } = a.start("s", "one");
    const { path } = await a.command(`/bundle -s ${id}`);
    await b.command(`/pull ${path}`);
    talk(b.open(id), "in private");
    await a.command(`/push ${remote} --yes`);
    const other = a.start("t", "two");
    await a.command(`/push ${remote} -s ${other.id} --yes`);

    expect(await b.command(`/sync ${remote}`)).toMatchObject([{ id: other.id, created: true }]);
    expect(b.notices.join()).toContain(`Session ${id} was left out`);
    await expect(b.command(`/push ${remote}`)).rejects.toMatchObject({ code: "denied" });
    await b.command(`/sync ${remote}`);
    expect(git(remote, "log", "--all")).not.toContain("in private");
    await b.command(`/push ${remote} --yes`);
    expect(git(remote, "log", "--all")).toContain("in private");
  });

  test("in a shell, the remote of the latest session need not be named", async () => {
    const { a } = await shared();
    const { ok } = installation({ cwd: a.cwd, env: { COPPICE_HOME: a.home } });
    expect(await ok("sync")).toBe("Everything is up to date.\n");
  });
});
