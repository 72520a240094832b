import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { promptHistory, rememberPrompt } from "../../src/app/chat/prompt-history.ts";
import { runUserCommand } from "../../src/app/chat/user-command.ts";
import { wasDeleted } from "../../src/store/trash.ts";
import { fsck, git } from "../support/scratch.ts";
import { chatting } from "./chatting.ts";

/** Reachable or not. */
const everyObject = (path: string) => git(path, "cat-file", "--batch-all-objects", "--batch");

test("delete asks, takes subagents along and spares forks; restore brings all back", async () => {
  const { command, session, store, home, chat } = await chatting(["delegate"]);
  const { id, path, head } = session();
  const fork = await command("/fork --at HEAD");
  await command(`/use ${id}`);
  await expect(command("/delete")).rejects.toThrow("with 1 subagent session");
  await command("/delete -y");
  expect([chat.session, store.list().map(({ id }) => id)]).toEqual([undefined, [fork.id]]);
  expect(await command("/trash")).toHaveLength(2);
  expect([wasDeleted(store, id), readFileSync(join(home, "deleted", id), "utf8")]).toEqual([true, ""]);
  fsck(fork.path);
  fsck(join(home, "trash", `${id}.git`));

  await command(`/trash restore ${id.slice(0, 6)}`);
  expect([store.list().length, await command("/trash"), wasDeleted(store, id)]).toEqual([3, [], false]);
  expect(git(path, "rev-parse", "HEAD")).toBe(head);
});

test("a session that is busy elsewhere is not deleted; one's own run is stopped", async () => {
  const chat = await chatting(["one"]);
  const other = await chat.reopen();
  await chat.start("hang");
  expect(await other.command("/sessions --active")).toMatchObject([{ status: "busy" }]);
  await expect(other.command("/delete -y")).rejects.toThrow("busy");
  expect(other.chat.session).toBeDefined();
  const { id } = await chat.command("/delete -y");
  expect(git(join(chat.home, "trash", `${id}.git`), "log", "-1")).toContain("partial");
});

test("emptying drops what only the deleted session had from relatives, the trash and the cache", async () => {
  const { command, session, store, home, commitOf } = await chatting(["shared", "write f zebrafish", "okapi"]);
  const { id } = session();
  const at = commitOf("re shared");
  const forks = [];
  for (const name of ["live", "trashed"]) forks.push(await command(`/fork -s ${id} --at ${at} --name ${name}`));
  await command("/delete trashed -y");
  await command("/search zebrafish");
  await command(`/delete ${id} -y`);
  const paths = [forks[0].path, join(home, "trash", `${forks[1].id}.git`)];
  for (const path of paths) expect(everyObject(path)).toContain("zebrafish");

  await expect(command(`/trash empty ${id}`)).rejects.toThrow("for good");
  await command(`/trash empty ${id} -y`);
  for (const path of paths) {
    expect(everyObject(path)).not.toMatch(/zebrafish|okapi/);
    expect(git(path, "log")).toContain("re shared");
    fsck(path);
  }
  const cached = readdirSync(join(home, "cache"), { recursive: true, withFileTypes: true }).filter((file) =>
    file.isFile(),
  );
  expect(cached.map(({ name }) => name).filter((name) => !/^[0-9a-f]{40}$/.test(name))).toEqual([]);
  expect([wasDeleted(store, id), readdirSync(join(home, "tmp"))]).toEqual([true, []]);
  expect(await command("/trash")).toMatchObject([{ name: "trashed" }]);
});

test("what a clone still has stays until the clone is emptied too", async () => {
  const { command, session, commitOf } = await chatting(["shared", "okapi"]);
  const { id } = session();
  const clone = await command("/clone");
  const fork = await command(`/fork --before ${commitOf("okapi")}`);
  for (const doomed of [id, clone.id]) {
    expect(git(clone.path, "log")).toContain("okapi");
    await command(`/delete ${doomed} -y`);
    await command("/trash empty -y");
    fsck(fork.path);
  }
  expect(everyObject(fork.path)).not.toContain("okapi");
});

test("emptying waits for a busy relative, and leaves a damaged one alone", async () => {
  const chat = await chatting(["shared", "okapi"]);
  const { id } = chat.session();
  const fork = await chat.command(`/fork --before ${chat.commitOf("okapi")}`);
  await chat.command(`/delete ${id} -y`);
  await chat.start("hang");
  await expect(chat.command("/trash empty -y")).rejects.toThrow("is busy");
  await chat.chat.stop();

  writeFileSync(join(fork.path, "refs/heads/torn"), "");
  await chat.command("/trash empty -y");
  expect(chat.notices.at(-1)).toContain(`${fork.id} is damaged`);
  await chat.command(`/delete ${fork.id} -y`);
  await chat.command("/trash empty -y");
  expect(existsSync(fork.path)).toBe(false);
});

test("a chat that still shows a deleted session does not stand in the way of restoring it", async () => {
  const chat = await chatting(["one"]);
  const other = await chat.reopen();
  const { id, path } = chat.session();
  await other.command("/delete -y");
  const saved = await chat.say("two").then(
    () => true,
    () => false,
  );
  await other.command(`/trash restore ${id}`);
  expect((await chat.reopen()).prompts()).toEqual(["one"]);
  expect(git(path, "log", "--branches").includes("user: two")).toBe(saved);
  fsck(path);
});

test("emptying drops the transcript, and from the prompt history what only the deleted session held", async () => {
  const { app, chat, command, session, home, commitOf } = await chatting([
    "title",
    "shared",
    "okapi  two\nlines",
    "tapir",
  ]);
  const { id } = session();
  await runUserCommand(chat, "echo quagga", () => {});
  await command("/rename Zebra crossing");
  const fork = await command(`/fork --at ${commitOf("re shared")} --name kept`);
  const kept = ["shared", "/tree", "a tapir elsewhere", "not a tapir"];
  const typed = [
    "okapi  two\nlines ",
    "@plan tapir",
    "/new --agent plan tapir",
    "! echo quagga",
    '/rename "Zebra crossing"',
  ];
  for (const text of [...typed, ...kept]) rememberPrompt(app, text);
  await command("/transcripts");
  await command(`/delete ${id} -y`);
  expect(promptHistory(app)).toEqual([...typed, ...kept]);

  await command("/trash empty -y");
  expect(promptHistory(app)).toEqual(kept);
  expect(readdirSync(join(home, "transcripts"))).toEqual([`${fork.id}.md`]);
});
