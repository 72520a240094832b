import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openChat } from "../support/chat.ts";
import { scratch } from "../support/scratch.ts";
import { sessionWith, user } from "../support/stores.ts";

test("keeps one file a recent session, rewriting only what changed", async () => {
  const { app, home, command } = openChat();
  const folder = join(home, "transcripts");
  const [still, growing, doomed] = ["still", "growing", "doomed"].map((text) => sessionWith(app.store, text));
  const old = app.store.create({ name: "old", workspace: "/far", time: Date.now() - 15 * 86_400_000 });
  const file = ({ id }) => join(folder, `${id}.md`);
  await command("/transcripts");
  expect(readdirSync(folder).sort()).toEqual([still, growing, doomed].map(({ id }) => `${id}.md`).sort());
  const { ino, mode } = statSync(file(still));
  expect(statSync(folder).mode & mode & 0o077).toBe(0);

  growing.append(user("one more thing"));
  app.store.disk.removeTree(doomed.path);
  const report = await command("/transcripts --days 16");
  expect(report).toMatchObject({ folder, written: [growing.id, old.id], removed: [doomed.id], unchanged: 1 });
  expect(readFileSync(file(growing), "utf8")).toContain("one more thing");
  expect(statSync(file(still)).ino).toBe(ino);
  expect(readdirSync(folder)).toHaveLength(3);

  old.rename("renamed");
  expect(await command("/transcripts")).toMatchObject({ written: [old.id], removed: [] });
  expect(readFileSync(file(old), "utf8")).toContain("# renamed");

  app.store.disk.remove(file(still));
  writeFileSync(file(growing), "my notes");
  growing.append(user("and another"));
  expect(await command("/transcripts")).toMatchObject({ written: [still.id], inTheWay: [file(growing)] });
});

test("in a folder of the user's, it touches neither their files nor another home's", async () => {
  const [mine, theirs] = [openChat(), openChat()];
  const { id } = sessionWith(mine.app.store, "mine");
  const other = sessionWith(theirs.app.store, "theirs");
  const folder = scratch({ [`${id}.md`]: "my notes", "README.md": "more notes", "sub.md/file": "" });
  await theirs.command(`/transcripts "${folder}"`);
  expect(await mine.command(`/transcripts "${folder}"`)).toMatchObject({ written: [], removed: [] });
  expect(mine.notices).toEqual([expect.stringContaining(`${id}.md`)]);
  expect(readdirSync(folder).sort()).toEqual([`${id}.md`, `${other.id}.md`, "README.md", "sub.md"].sort());
  expect(readFileSync(join(folder, `${id}.md`), "utf8")).toBe("my notes");
  await expect(mine.command(`/transcripts "${folder}/README.md"`)).rejects.toMatchObject({ code: "usage" });
});
