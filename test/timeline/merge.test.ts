import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { fsck, git } from "../support/scratch.ts";
import { chatting } from "./chatting.ts";

/** On `undo` after p1 and p4, while `main` has p1, a write and p3. */
async function parted() {
  const chat = await chatting(["p1", "write f p2", "p3"]);
  await chat.command("/undo");
  await chat.command("/undo");
  await chat.say("p4");
  return chat;
}

test("a merge holds a summary of what came after the base, changes no file, and can be undone", async () => {
  const { command, say, session, mock, messages } = await parted();
  const { path, head } = session();
  await command("/merge main");
  expect(git(path, "rev-parse", "HEAD^1", "HEAD^2")).toBe(`${head}\n${session().resolve("main")}`);
  expect(git(path, "diff", "HEAD^", "HEAD")).toBe("");
  const { text } = messages().at(-1);
  expect(text).toMatch(/^Merged from branch main .*\n\nsummary of (p[23] ?)+\n\n.*"f" may not be in the workspace/);

  const requests = mock.requests.length;
  expect((await command("/merge main")).merged).toBe(false);
  expect(mock.requests.length).toBe(requests);
  await command("/undo");
  expect(session().head).toBe(head);
  await command("/redo");
  await say("p5");
  expect(mock.requests.at(-1)!.messages.at(-2)!.text).toBe(text);
});

test("a second merge brings only what is new, and merging back does not echo", async () => {
  const { command, say, messages, mock } = await parted();
  await command("/merge main --verbatim");
  await command("/checkout main");
  await say("p5");
  const requests = mock.requests.length;
  await command("/merge undo --verbatim");
  expect(new Set(messages().at(-1).text.match(/\bp\d/g))).toEqual(new Set(["p4"]));
  await command("/checkout undo");
  await command("/merge main --verbatim");
  expect(new Set(messages().at(-1).text.match(/\bp\d/g))).toEqual(new Set(["p5"]));
  expect(mock.requests.length).toBe(requests);
});

test("a merge whose summary fails changes nothing", async () => {
  const { command, session, chat } = await parted();
  const { head } = session();
  chat.chosen.model = "nowhere/model";
  chat.app.env.OPENAI_BASE_URL = undefined;
  chat.app.env.OPENAI_API_KEY = undefined;
  await expect(command("/merge main")).rejects.toThrow();
  expect(git(session().path, "rev-parse", "HEAD")).toBe(head);
});

test("what is merged from a relative is copied in; a stranger is refused", async () => {
  const { command, say, session, messages } = await chatting(["p1"]);
  const parent = session();
  const fork = await command("/fork --at HEAD --name spike");
  await say("write f p2");
  await command("/new p3");
  const stranger = session().id;
  await command(`/use ${parent.id}`);
  await expect(command(`/merge ${stranger}`)).rejects.toThrow("not related");
  await command(`/merge fork/${fork.id}`);
  expect(messages().at(-1).text).toContain(`session ${fork.id} ("spike")`);
  expect((await command("/merge spike:main")).merged).toBe(false);
  rmSync(fork.path, { recursive: true });
  fsck(parent.path);
  expect(git(parent.path, "show", "HEAD^2:files/f")).toBe("p2");
});

test("cherry-pick copies the whole turn once, without its files or cost, and undo takes it back", async () => {
  const { command, say, session, messages, commitOf, prompts } = await parted();
  const { path, head } = session();
  const before = messages().length;
  await command(`/cherry-pick ${commitOf("write f p2")}`);
  const copied = messages().slice(before);
  expect(copied.map(({ kind }) => kind)).toEqual(["user", "assistant", "tool", "tool", "assistant", "event"]);
  expect(copied.filter(({ usage, seen }) => usage || seen)).toEqual([]);
  expect(git(path, "diff", head, "HEAD", "--", "files")).toBe("");
  expect((await command(`/cherry-pick ${commitOf("write f p2")}`)).messages).toBe(0);
  await command("/undo");
  expect(session().head).toBe(head);
  await command("/cherry-pick main");
  await say("p5");
  expect(prompts()).toEqual(["p1", "p4", "p3", "p5"]);
});

test("lineage comes from the histories, and outlives a parent", async () => {
  const { command, say, session, home } = await chatting(["delegate"]);
  const root = session().id;
  const clone = await command("/clone");
  await say("p2");
  const fork = await command("/fork --at HEAD");
  await command(`/delete ${clone.id} -y`);
  await command("/trash empty -y");
  rmSync(`${home}/cache`, { recursive: true, force: true });
  const family = (await command("/lineage")).map(({ id, name, lineage }: any) => [
    id,
    !!name,
    lineage?.relation,
    lineage?.session,
  ]);
  expect(family).toEqual([
    [root, true, undefined, undefined],
    [expect.any(String), true, "subtask", root],
    [clone.id, false, "clone", root],
    [fork.id, true, "fork", clone.id],
  ]);
});
