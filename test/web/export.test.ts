import { expect, test } from "vitest";
import { exportHtml } from "../../src/app/sessions/html-export.ts";
import { openChat } from "../support/chat.ts";
import { sessionWith, user } from "../support/stores.ts";

const snapshotIn = (html: string) => JSON.parse(/id="snapshot">(.*?)<\/script>/s.exec(html)![1]!);

test("an export holds every text exactly, each attachment once, and no path of this machine", async () => {
  const { app, home } = openChat();
  const texts = ["</script><!--<script>", "$& $` \u2028 \ud800 <!--snapshot-->"];
  const session = sessionWith(app.store, ...texts);
  const attachments = [{ name: "a.png", mime: "image/png", data: Buffer.from("image") }];
  for (const text of ["one", "two"]) session.append({ ...user(text), attachments });
  const html = await exportHtml(app, session);
  const { messages, blobs } = snapshotIn(html);
  expect(messages.slice(1).map(({ text }: any) => text)).toEqual([...texts, "one", "two"]);
  expect(blobs).toEqual([btoa("image")]);
  expect(html).not.toContain(home);
});

test("a secret on any branch stops the export", async () => {
  const key = `key-${"q7Zr".repeat(8)}`;
  const { app } = openChat({ env: { OPENAI_API_KEY: key } });
  const session = sessionWith(app.store, "hello");
  session.switchTo(session.createBranch("side", session.head));
  session.append(user(`use ${key}`));
  session.switchTo("main");
  await expect(exportHtml(app, session)).rejects.toMatchObject({ code: "secret" });
});
