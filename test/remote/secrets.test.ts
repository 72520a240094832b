import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { rememberPrompt } from "../../src/app/chat/prompt-history.ts";
import { checkSession } from "../../src/app/sharing/secrets.ts";
import { shareSession } from "../../src/app/sharing/share.ts";
import { oneLine } from "../../src/core/text.ts";
import type { Session } from "../../src/store/index.ts";
import { saveSnapshot, snapshotsIn } from "../../src/store/snapshots.ts";
import { moveToTrash } from "../../src/store/trash.ts";
import { fsck, git, scratch, writeFiles } from "../support/scratch.ts";
import { spoken, user } from "../support/stores.ts";
import { bareRemote, everything, fakeKey, file, machine, noise, remoteBranches, talk, writes } from "./machines.ts";
import { PLANTS } from "./plants.ts";

const KEY = fakeKey(1);
/** Also finds a key that a subject or name cut short. */
const START = KEY.slice(0, 12);

describe("a secret", () => {
  test.each(Object.keys(PLANTS))("in %s stops a push, and --redact leaves it out", async (place) => {
    const [a, b, remote] = [machine(), machine(), bareRemote()];
    const session = a.start("s", "one");
    PLANTS[place]!(session, KEY);
    const before = a.view(session.id);
    const error = await a.command(`/push ${remote} -s ${session.id} --yes`).catch((error) => error);
    expect(error).toMatchObject({ code: "secret", message: expect.stringMatching(/commit \w{8}.*fingerprint \w{12}/) });
    expect(everything(remote)).toBe("");

    const result = await a.command(`/push ${remote} --yes --redact`);
    expect(everything(remote)).toContain("[redacted]");
    expect(everything(remote) + error.message + a.notices + JSON.stringify(result)).not.toContain(START);
    expect(a.view(session.id)).toEqual(before);
    await b.command(`/pull ${remote} ${session.id}`);
    fsck(b.open(session.id).path);
  });

  test("stops sync, bundle and exports too, until its fingerprint is allowed", async () => {
    const configured = noise(3, 20);
    const [a, remote] = [machine({ env: { OPENAI_API_KEY: configured } }), bareRemote()];
    const session = a.start("s", `try ${configured}`);
    const clean = a.start("clean", "one");
    const reports = await a.command(`/sync ${remote} --all --yes`);
    expect(reports.find(({ id }: any) => id === clean.id).pushed).toBe(true);
    const { problem } = reports.find(({ id }: any) => id === session.id);
    expect(everything(remote) + a.notices).not.toContain(configured);
    await expect(a.command(`/bundle -s ${session.id} --yes`)).rejects.toMatchObject({ code: "secret" });
    expect(readdirSync(a.cwd)).toEqual([]);
    await expect(checkSession(a.app, session)).rejects.toThrow(session.resolve("HEAD~1").slice(0, 8));

    await a.command(`/allow ${/fingerprint (\w+)/.exec(problem)![1]}`);
    await a.command(`/push ${remote} --yes`);
    expect(everything(remote)).toContain(configured);
  });

  test("in a branch's name or a subagent's session stops the whole push", async () => {
    const [a, remote] = [machine(), bareRemote()];
    const [named, parent] = [a.start("named", "one"), a.start("parent", "one")];
    named.createBranch(KEY, named.head);
    talk(a.store.create({ name: "t", workspace: a.cwd, lineage: { relation: "subtask", session: parent.id } }), KEY);
    for (const { id } of [named, parent]) {
      await expect(a.command(`/push ${remote} -s ${id} --yes`)).rejects.toMatchObject({ code: "secret" });
    }
    expect(everything(remote)).toBe("");
  });
});

describe("a published copy", () => {
  test("is the same each time, grows by what is new, and stays masked without the flag", async () => {
    const [a, first, second] = [machine(), bareRemote(), bareRemote()];
    const session = a.start("s", "one", "DB_PASSWORD=hunter22");
    await a.command(`/push ${first} -s ${session.id} --yes --redact`);
    git(session.path, "gc", "-q", "--prune=now");
    talk(session, "so it is hunter22");
    expect(await a.command(`/sync ${first}`)).toMatchObject([{ pushedCommits: 2 }]);
    await a.command(`/push ${second} --yes --redact`);
    expect(remoteBranches(first, session.id)).toEqual(remoteBranches(second, session.id));
    expect(everything(first)).not.toContain("hunter22");
  });

  test.each(["--redact", "--no-files"])("%s: what a colleague adds comes back onto the original", async (flag) => {
    const [a, b, remote] = [machine(), machine(), bareRemote()];
    const session = a.start("s", "one");
    const { id } = session;
    const content = flag === "--redact" ? KEY : "PRIVATE CONTENT";
    const call = { id: "c", name: "write", arguments: JSON.stringify({ path: "a.txt", content }) };
    session.append({ kind: "assistant", text: "Writing", toolCalls: [call] });
    session.append({ kind: "tool", tool: "write", callId: "c", text: content }, { files: [file("a.txt", content)] });
    session.append({
      ...user("see"),
      attachments: [{ name: "a.txt", mime: "text/plain", data: Buffer.from(content) }],
    });
    await a.command(`/push ${remote} -s ${id} --yes ${flag}`);
    await b.command(`/pull ${remote} ${id}`);
    const theirs = b.open(id);
    theirs.append({ kind: "checkpoint", reason: "compact", text: "summary", keep: theirs.head });
    writes(theirs, "b.txt", "by b");
    await b.command(`/push ${remote}`);
    await a.command(`/sync ${remote}`);

    const ours = a.open(id);
    expect(ours.resolve("HEAD~2")).toBe(session.head);
    expect(ours.history.context(ours.head)[0]?.commit).toBe(session.head);
    const files = ours.history.changes(undefined, ours.head).map(({ after }) => String(after?.data));
    expect(files).toEqual([content, "by b"]);
    talk(ours, "thanks");
    await a.command(`/sync ${remote}`);
    await b.command(`/sync ${remote}`);
    expect(b.open(id).resolve("HEAD~2")).toBe(theirs.head);
    expect([...a.open(id).branches().keys(), ...b.open(id).branches().keys()]).toEqual(["main", "main"]);
    expect(everything(remote)).not.toContain(content);
    fsck(ours.path);
  });

  test("can begin after a plain push, whose commits stay", async () => {
    const [a, remote] = [machine(), bareRemote()];
    const session = a.start("s", "one");
    writes(session, "a.txt", "public");
    await a.command(`/push ${remote} -s ${session.id} --yes`);
    writes(session, "b.txt", "PRIVATE");
    expect(await a.command(`/push ${remote} --no-files`)).toMatchObject([{ pushedCommits: 1, changed: false }]);
    expect(everything(remote)).not.toContain("PRIVATE");
    expect(a.notices.join()).toContain("what was pushed before stays");
  });

  test("comes back through bundles too", async () => {
    const [a, b] = [machine(), machine()];
    const { id } = a.start("s", KEY);
    await b.command(`/pull ${(await a.command(`/bundle -s ${id} --redact`)).path}`);
    talk(b.open(id), "two");
    await a.command(`/pull ${(await b.command("/bundle")).path}`);
    expect(spoken(a.open(id))).toEqual([KEY, `re: ${KEY}`, "two", "re: two"]);
  });

  test("is kept to by the owner's other machine", async () => {
    const [a, laptop, own, open] = [machine(), machine(), bareRemote(), bareRemote()];
    const session = a.start("s", "one");
    writes(session, "a.txt", "PRIVATE");
    await a.command(`/push ${own} -s ${session.id} --yes`);
    await a.command(`/push ${open} --yes --no-files`);
    await laptop.command(`/pull ${own} ${session.id}`);
    writes(laptop.open(session.id), "b.txt", "PRIVATE too");
    expect(await laptop.command(`/sync ${open} --yes`)).toMatchObject([{ pushedCommits: 1, changed: false }]);
    expect(everything(open)).not.toContain("PRIVATE");
  });

  test("has its own commit ids in web addresses", async () => {
    const remote = bareRemote();
    const host = "https://github.com/team/chats";
    const redirect = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: `url.${remote}.insteadOf`, GIT_CONFIG_VALUE_0: host };
    const { app, chat, start } = machine({ env: { ...redirect, GIT_ALLOW_PROTOCOL: "file" } });
    const session = start("s", KEY);
    const context = { app, chat, ui: chat.ui, yes: true, surface: "chat", signal: new AbortController().signal };
    const { url } = await shareSession(context, session, { remote: host, redact: true, commit: session.head });
    expect(url).toBe(`${host}/commit/${remoteBranches(remote, session.id).main}`);
  });
});

describe("redact", () => {
  function holders(folder: string, text: string): string[] {
    const names = readdirSync(folder, { recursive: true }).map((name) => join(folder, String(name)));
    return names.filter((path) => {
      if (path.includes(text)) return true;
      if (path.endsWith(".git")) return fsck(path) !== "" || everything(path).includes(text);
      return statSync(path).isFile() && readFileSync(path).includes(text);
    });
  }

  test("leaves the text in no object, cache or relative, and all else as it was", async () => {
    const a = machine();
    const session = a.start(oneLine(`${"long ".repeat(8)}${KEY}`, 60), "one");
    const early = a.store.fork(session, session.head);
    for (const plant of Object.values(PLANTS)) plant(session, KEY);
    const prompt = session.append(user("last")).commit;
    saveSnapshot(session, prompt, { files: new Map([[".env", file("", KEY).content]]), omitted: [], complete: true });
    session.createBranch(`x-${KEY}`, prompt);
    git(session.path, "tag", "-a", "-m", KEY, "v1");
    const holdsLeftovers = a.store.fork(session, session.resolve(`fork/${early.id}`));
    const [fork, trashed] = [a.store.fork(session, prompt), a.store.clone(session)];
    const child = a.store.create({ name: "t", workspace: a.cwd, lineage: { relation: "subtask", session: fork.id } });
    talk(child, KEY);
    moveToTrash(a.store, [trashed.id]);
    const [unrelated, innocent] = [a.start("u", `again ${KEY}`), a.start("i", "nothing")];
    writeFiles(session.path, { "damaged/then/packed-refs": KEY });
    rememberPrompt(a.app, `use ${KEY}`);
    await a.command("/transcripts");
    await a.command("/search one");
    const count = session.history.graph(session.tips()).length;
    expect(holders(a.home, START).length).toBeGreaterThan(5);

    await expect(a.command(`/redact -s ${session.id}`)).rejects.toMatchObject({ code: "denied" });
    await a.command("/redact --yes");
    expect(holders(a.home, START)).toEqual([]);
    const after = a.chat.session as Session;
    expect(after.history.graph(after.tips())).toHaveLength(count);
    expect(spoken(after).at(-1)).toBe("last");
    expect(a.open(fork.id).history.entry(a.open(fork.id).head)).toMatchObject({
      parents: [after.head],
      message: { lineage: { commit: after.head } },
    });
    expect(snapshotsIn(after).map(([commit]) => commit)).toEqual([after.head]);
    expect(a.open(holdsLeftovers.id).head).toBe(holdsLeftovers.head);
    expect(a.open(innocent.id).head).toBe(innocent.head);
    expect(a.notices.join()).toContain(`It is also in ${unrelated.id}`);
    expect(a.notices.join()).not.toContain(START);
  });

  test("of a word that the format uses too keeps the files where they are", async () => {
    const a = machine();
    const session = a.start("s", "one");
    writes(session, "profiles.txt", "text");
    await a.command(`/redact -s ${session.id} --yes files`);
    expect(git(session.path, "ls-tree", "-r", "--name-only", "HEAD")).toBe("files/pro[redacted].txt");
  });

  test("a stale copy cannot bring the text back, from either side", async () => {
    const [a, b, remote] = [machine(), machine(), bareRemote()];
    const { id } = a.start("s", "one", "the merger with Initech");
    await a.command(`/push ${remote} -s ${id} --yes`);
    const { path } = await a.command(`/bundle ${join(scratch(), "old.bundle")}`);
    await b.command(`/pull ${remote} ${id}`);
    talk(b.open(id), "by b");
    const forks = bareRemote();
    const fork = machine();
    await fork.command(`/pull ${path}`);
    await fork.command(`/push ${forks} -s ${fork.store.clone(fork.open(id)).id} --yes`);
    expect(await a.command("/redact Initech --yes")).toMatchObject({ remotes: [remote] });

    for (const line of [`/pull ${remote} ${id}`, `/push ${remote}`, `/pull ${path}`]) {
      await expect(a.command(line)).rejects.toThrow("still holds text that was redacted here");
    }
    expect(await a.command(`/sync ${forks}`)).toMatchObject([{ problem: expect.stringContaining("redacted here") }]);
    expect(holders(a.home, "Initech")).toEqual([]);
    await a.command(`/unshare ${remote} --yes`);
    await a.command(`/push ${remote} --yes`);
    await expect(b.command(`/push ${remote}`)).rejects.toThrow("redacted elsewhere");

    await b.command("/redact Initech --yes");
    await b.command(`/push ${remote}`);
    await a.command(`/sync ${remote}`);
    expect(a.view(id)).toEqual(b.view(id));
    expect(spoken(a.open(id)).slice(2)).toEqual([
      "the merger with [redacted]",
      "re: the merger with [redacted]",
      "by b",
      "re: by b",
    ]);
    expect(git(remote, "log", "--all")).not.toContain("Initech");
  });

  test("does not disturb a remote that only ever had the masked copy", async () => {
    const [a, remote] = [machine(), bareRemote()];
    const session = a.start("s", KEY);
    writes(session, "a.txt", "text");
    await a.command(`/push ${remote} -s ${session.id} --yes --redact --no-files`);
    await a.command("/redact --yes");
    talk(a.open(session.id), "more");
    expect(await a.command(`/push ${remote}`)).toMatchObject([{ pushedCommits: 2, changed: false }]);
  });
});
