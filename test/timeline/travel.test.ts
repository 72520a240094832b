import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Dialogs } from "../../src/app/interaction.ts";
import { fsck, git } from "../support/scratch.ts";
import { chatting } from "./chatting.ts";

/** Picks, in turn, the rows with these labels, and keeps what was offered. */
function picking(...labels: string[]) {
  const offered: string[][] = [];
  const pick: Dialogs["pick"] = async ({ choices }) => {
    offered.push(choices.map(({ label }) => label));
    const wanted = labels.shift()!;
    return { key: "enter", value: choices.find(({ label }) => label.includes(wanted))!.value };
  };
  return { offered, dialogs: { pick } };
}

test("undo and redo go one turn at a time over restarts, and leave no branch behind", async () => {
  const first = await chatting(["one", "parallel two", "three"]);
  const { head, path } = first.session();
  const seen = [];
  for (const step of ["undo", "undo", "undo", "redo", "redo", "undo", "redo", "redo"]) {
    const again = await first.reopen();
    await again.command(`/${step}`);
    seen.push(`${again.prompts().length} ${again.branches()}`);
  }
  expect(seen).toEqual([2, 1, 0, 1, 2, 1, 2].map((count) => `${count} main,undo`).concat("3 main"));
  expect(git(path, "rev-parse", "HEAD")).toBe(head);
  expect(git(path, "config", "--list")).not.toContain("branch.");
  await expect((await first.reopen()).command("/redo")).rejects.toThrow("nothing to redo");
});

test("a new turn ends redo, and both lines stay", async () => {
  const { command, say, prompts, branches } = await chatting(["one", "two"]);
  await command("/undo");
  await say("other");
  await expect(command("/redo")).rejects.toThrow("nothing to redo");
  await command("/checkout main");
  expect([prompts(), branches()]).toEqual([
    ["one", "two"],
    ["main", "undo"],
  ]);
});

test("undo reaches back past a fork's start, and a clone can redo what its parent undid", async () => {
  const { command, prompts, session } = await chatting(["one", "two"]);
  await command("/fork --at HEAD");
  const { head } = session();
  await command("/undo");
  expect(prompts()).toEqual(["one"]);
  await command("/clone");
  await command("/redo");
  expect([prompts(), session().head]).toEqual([["one", "two"], head]);
});

test("looking around leaves no branches, and a fork's mark is never written to", async () => {
  const { command, say, branches, session, commitOf } = await chatting(["one", "two"]);
  const parent = session().id;
  const { id } = await command(`/fork --at ${commitOf("re one")}`);
  await command(`/use ${parent}`);
  for (const line of ["checkout HEAD~1", "undo", "checkout main~2", "rewind HEAD", "checkout main"])
    await command(`/${line}`);
  expect(branches()).toEqual([`fork/${id}`, "main"]);
  await command(`/checkout fork/${id}`);
  await say("three");
  expect(session().resolve(`fork/${id}`)).toBe(commitOf("re one"));
});

test("a commit that stock git left on no other branch is kept", async () => {
  const chat = await chatting(["one", "two"]);
  const { path, head } = chat.session();
  await chat.command("/undo");
  git(path, "update-ref", "--no-deref", "HEAD", head);
  git(path, "branch", "-D", "main");
  await (await chat.reopen()).command("/checkout undo");
  expect(git(path, "branch", "--contains", head)).toContain("detached");

  git(path, "branch", "-D", "detached");
  const last = git(path, "rev-parse", "undo");
  await (await chat.reopen()).command("/undo");
  expect(git(path, "rev-list", "--branches")).toContain(last);
});

test("rewind offers the prompt for editing, and afterwards the way back", async () => {
  const { offered, dialogs } = picking("two", "Back to main");
  const { chat, command, say, prompts } = await chatting(["one", "two", "three"], { dialogs });
  const drafts: unknown[] = [];
  chat.on((event) => event.type === "moved" && drafts.push(event.draft?.text));
  await command("/rewind");
  await say("two again");
  await command("/rewind");
  expect(offered).toEqual([
    ["one", "two", "three"],
    ["one", "two again", "↩ Back to main"],
  ]);
  expect(drafts).toEqual(["two", undefined]);
  expect(prompts()).toEqual(["one", "two", "three"]);
});

test("fork offers prompts, checkpoints and approvals, and the parent stays as it is", async () => {
  const { offered, dialogs } = picking("design approved");
  const { command, say, session, messages } = await chatting(["one"], { dialogs });
  await command("/reset");
  await command("/agent plan");
  await say("a plan");
  await command("/approve --wait");
  const { path, head } = session();
  await command("/fork");
  expect(offered).toEqual([["one", "checkpoint: context cleared", "a plan", "design approved", "The next prompt"]]);
  expect(
    messages()
      .slice(-2)
      .map(({ kind }) => kind),
  ).toEqual(["assistant", "origin"]);
  expect(git(path, "rev-parse", "HEAD")).toBe(head);
});

test("undoing an approval gives the plan agent back", async () => {
  const { chat, command } = await chatting(["a plan"], { agent: "plan" });
  await command("/approve");
  expect((await command("/undo")).undone).toBe("design approved");
  expect(chat.settings.agent).toBe("plan");
});

test("files stay by default; with --files they follow, and hand edits come back", async () => {
  const { command, cwd, commitOf } = await chatting(["write f one", "write f two"]);
  const file = join(cwd, "f");
  const after = async (line: string) => {
    await command(line);
    return existsSync(file) ? readFileSync(file, "utf8") : null;
  };
  expect([await after("/undo"), await after("/redo")]).toEqual(["two", "two"]);
  writeFileSync(file, "by hand");
  await expect(command("/undo --files")).rejects.toThrow("Restore 1 file");
  expect(await after("/undo --files -y")).toBe("one");
  writeFileSync(file, "by hand again");
  expect(await after("/undo --files -y")).toBe(null);
  expect(await after("/redo --files -y")).toBe("by hand again");
  expect(await after("/redo --files -y")).toBe("by hand");
  expect(await after(`/rewind ${commitOf("write f two")} --files -y`)).toBe("one");
  expect(await after("/checkout main --files -y")).toBe("by hand");
  expect(await after(`/fork --before ${commitOf("write f one")} --files -y`)).toBe(null);
});

test.each([
  ["Conversation", 1, "two"],
  ["Conversation and files", 1, "one"],
  ["Files", 2, "one"],
])("the rewind picker's choice of %s", async (choice, count, content) => {
  const { command, cwd, prompts } = await chatting(["write f one", "write f two"], picking("two", choice));
  await command("/rewind -y");
  expect([prompts().length, readFileSync(join(cwd, "f"), "utf8")]).toEqual([count, content]);
});

test("names as people type them become refs, and are found by the same words", async () => {
  const { command, session } = await chatting(["one", "two"]);
  const names = {
    "My new idea": "My-new-idea",
    "what if? (v2)": "what-if-(v2)",
    "../../config": "config",
    "a.lock": "a-lock",
    "try/ 日本語 .": "try/日本語",
  };
  for (const [typed, name] of Object.entries(names)) {
    expect((await command(`/branch ${typed}`)).name).toBe(name);
    expect((await command(`/checkout ${typed}`)).branch).toBe(name);
  }
  expect((await command("/branch early HEAD~2")).commit).toBe(session().resolve("HEAD~2"));
  const refused = ["HEAD", "???", "fork", "x".repeat(300), "MAIN", "main/x", "late HEAD~99"];
  for (const typed of refused)
    await expect(command(`/tag ${typed}`.replace("tag main/", "branch main/"))).rejects.toHaveProperty(
      "hint",
      expect.any(String),
    );
  await command("/branch -m main trunk");
  await command("/branch -m better name");
  expect(git(session().path, "symbolic-ref", "--short", "HEAD")).toBe("better-name");
  expect([...session().branches().keys()].join()).not.toMatch(/main|try/);
  fsck(session().path);
});

test("a mistyped name does not stop the run, and a branch that is answering elsewhere is not renamed", async () => {
  const chat = await chatting(["one"]);
  await chat.start("hang");
  for (const line of ["/checkout nope", "/rewind nope", "/fork --at nope", "/merge nope", "/cherry-pick nope"]) {
    await expect(chat.command(line)).rejects.toThrow("nope");
  }
  await expect((await chat.reopen()).command("/branch -m other")).rejects.toThrow("answering on main");
  expect(chat.chat.running).toBe(true);
  await chat.chat.stop();
});
