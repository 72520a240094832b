import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import markdownIt from "markdown-it";
import { expect, test } from "vitest";
import { type ExportedSession, exportJson } from "../../src/export/json.ts";
import { exportMarkdown } from "../../src/export/markdown.ts";
import { memoryStore, sessionWith } from "../support/stores.ts";
import { chatting } from "./chatting.ts";

test("Markdown has what was compacted too, and is not written over a file unasked", async () => {
  const { command, cwd, session } = await chatting(["p1", "write f p2", "p3"]);
  await command("/compact");
  const { path } = await command("/export");
  expect(path).toBe(join(cwd, `p1-${session().id}.md`));
  expect(readFileSync(path, "utf8")).toMatch(
    /^# p1\n.*\nre p1\n.*\*\*Call:\*\* write f\n.*## Compacted.*summary of p1/s,
  );

  writeFileSync(join(cwd, "my notes.md"), "mine");
  await expect(command("/export my notes.md")).rejects.toThrow("Overwrite");
  expect(readFileSync(join(cwd, "my notes.md"), "utf8")).toBe("mine");
  await command("/export my notes.md --yes");
  expect(readFileSync(join(cwd, "my notes.md"), "utf8")).toBe(readFileSync(path, "utf8"));
  expect(JSON.parse(readFileSync((await command("/export out/A.JSON")).path, "utf8")).id).toBe(session().id);
  expect(readdirSync(join(cwd, "out"))).toEqual(["A.JSON"]);
  expect(readFileSync((await command("/export page.html")).path, "utf8")).toMatch(/^<!doctype html>.*re p3/is);
});

test("no message can break the document", () => {
  const pieces = ["```", "````js", "~~~", "\n", "\n", "\r", "  ", "- ", "> ", "<!--", "<pre>", "![](x)", "text", "`"];
  const text = fc.array(fc.constantFrom(...pieces, "\n## User · 0123abcd\n")).map((parts) => parts.join(""));
  const property = fc.property(text, text, (first, second) => {
    const session = sessionWith(memoryStore(), first, second);
    session.append({ kind: "tool", tool: first, callId: "1", text: second });
    session.append({ kind: "user", text: "the end" });
    const html = markdownIt({ html: true }).render([...exportMarkdown(session)].join(""));
    expect(html.match(/<h2>(User|Assistant).* · /g)).toHaveLength(3);
    expect(html).not.toMatch(/<!--|<img|<pre>(?!<code)/);
    expect(html).toMatch(/<\/h2>\n<p>the end<\/p>\n$/);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("sound Markdown stays Markdown", () => {
  const reply = "1. Run:\n   ```sh\n   sort < a\n   ```\n2. See `<div>`.";
  expect([...exportMarkdown(sessionWith(memoryStore(), "how", reply))].at(-1)).toMatch(
    new RegExp(`[0-9a-f]\n\n${reply}\n$`),
  );
});

test("the JSON gives every commit again", async () => {
  const { command, say, session } = await chatting(["write f one", "odd \0\ud800\x1b"]);
  await command("/tag kept");
  await command("/undo");
  await say("long ".repeat(20_000));
  await command("/merge main");
  const exported: ExportedSession = JSON.parse([...exportJson(session())].join(""));
  expect(exported).toMatchObject({ branch: "undo", name: "write f one", tags: { kept: session().resolve("main") } });

  const batch = sessionWith(memoryStore()).batch();
  const decoded = (blob: any) => blob && { ...blob, data: Buffer.from(blob.data, "base64") };
  const commits = exported.entries.map(({ parents, message, files }) =>
    batch.add(
      parents,
      { ...message, attachments: message.attachments?.map(decoded) } as any,
      files?.map(({ path, content }) => ({ path, content: decoded(content) })),
    ),
  );
  expect(commits).toEqual(expect.arrayContaining([...session().branches().values()]));
});
