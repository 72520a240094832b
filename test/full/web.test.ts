import { existsSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { App } from "../../src/app/app.ts";
import { exportHtml } from "../../src/app/sessions/html-export.ts";
import type { Session } from "../../src/store/index.ts";
import { installation } from "../support/cli.ts";
import { scratch } from "../support/scratch.ts";
import { assistant, sessionWith, spoken, user } from "../support/stores.ts";
import { launchChromium, openPage } from "../web/browser.ts";
import { exampleSession } from "../web/example-session.ts";
import { installationWith, longSession, serve } from "../web/serving.ts";

let browser: Browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser.close());

const eventually = <T>(read: () => T | Promise<T>) => expect.poll(read, { timeout: 30_000 });
const said = (page: Page, text: string) => page.getByLabel("Transcript").getByText(text, { exact: true });
const composer = (page: Page) => page.getByRole("textbox", { name: "Message" });
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const row = (page: Page, text: string) => page.getByLabel("Commit graph").getByRole("option", { name: text });

async function send(page: Page, text: string) {
  await button(page, "Send").waitFor();
  await composer(page).fill(text);
  await composer(page).press("Enter");
}

async function exported(coppice: ReturnType<typeof installation>, session: Session) {
  const path = join(scratch(), "session.html");
  writeFileSync(path, await exportHtml(new App(coppice.env, coppice.cwd), session));
  return pathToFileURL(path).href;
}

function isInView(page: Page, text: string) {
  return said(page, text).evaluate((element) => {
    const { top, bottom } = element.getBoundingClientRect();
    const frame = element.closest(".transcript")!.getBoundingClientRect();
    return top >= frame.top && bottom <= frame.bottom;
  });
}

test("one chats, approves across a reload, stops a turn, and gets a refused message back", async () => {
  const write = { name: "write", arguments: { path: "new.txt", content: "fresh line\n" } };
  const { coppice } = await installationWith([{ toolCalls: [write] }, "It is **made**", { text: "Half", hang: true }]);
  const page = await openPage(browser, (await serve(coppice)).url);
  await send(page, "Make a file");
  await page.getByLabel("Permission request").getByText("fresh line").waitFor();
  await page.reload();
  expect(existsSync(join(coppice.cwd, "new.txt"))).toBe(false);
  await button(page, "Allow").click();
  await page.locator(".markdown strong", { hasText: "made" }).waitFor();
  expect(existsSync(join(coppice.cwd, "new.txt"))).toBe(true);
  expect(await page.locator(".diff").count()).toBe(0);
  await page.locator("summary", { hasText: "new.txt" }).click();
  await page.locator(".diff .added", { hasText: "fresh line" }).waitFor();

  await send(page, "Go on");
  await said(page, "Half").waitFor();
  await page.keyboard.press("Escape");
  await said(page, "Interrupted").waitFor();
  await send(page, "/nonsense now");
  await page.getByText('There is no command "nonsense"').waitFor();
  expect(await composer(page).inputValue()).toBe("/nonsense now");
});

test("one rewinds, forks and goes back to a branch", async () => {
  const { coppice } = await installationWith(({ prompt }) => `re ${prompt}`);
  await coppice.ok("one");
  await coppice.ok("-c", "two");
  const [{ id }] = await coppice.json("sessions");
  const page = await openPage(browser, (await serve(coppice)).url);
  await button(page, "Rewind").last().click();
  await eventually(() => composer(page).inputValue()).toBe("two");
  await send(page, "other");
  await said(page, "re other").waitFor();
  await button(page, "Send").waitFor();
  expect(spoken(coppice.store.open(id))).toEqual(["one", "re one", "other", "re other"]);

  await row(page, "re two").click();
  await button(page, "Continue from here").click();
  await composer(page).waitFor();
  expect(coppice.store.open(id).branch).toBe("main");

  await button(page, "Fork").last().click();
  await page.getByText("Open its parent").waitFor();
  expect(await composer(page).inputValue()).toBe("two");
  const fork = (await coppice.json("sessions")).find((session: any) => session.id !== id);
  expect(page.url()).toContain(fork.id);
  expect(spoken(coppice.store.open(fork.id))).toEqual(["one", "re one"]);
});

test("it follows a terminal, finds messages on any branch, and compares", async () => {
  const { coppice } = await installationWith(["From the terminal", "Elsewhere"]);
  const { session } = exampleSession(coppice.store, coppice.cwd);
  const page = await openPage(browser, (await serve(coppice, "-s", session.id)).url);
  await page.getByLabel("Context and cost").getByText("5 turns").waitFor();
  await coppice.ok("-s", session.id, "And now?");
  await row(page, "From the terminal").waitFor();
  expect(await isInView(page, "From the terminal")).toBe(true);
  await coppice.ok("A second session");
  await page.getByRole("link", { name: "A second session" }).waitFor();

  await page.keyboard.press("Control+k");
  await page.getByRole("searchbox").fill("JWT library");
  await page.locator(".hit").click();
  await said(page, "Replace it with a JWT library").waitFor();
  await button(page, "Show what followed").click();
  await said(page, "Eleven, in four files.").waitFor();

  await page.getByRole("link", { name: "Compare" }).click();
  await page.getByLabel("Compare with").selectOption("jwt-library");
  await eventually(() => page.getByRole("row", { name: "Tool calls" }).getByRole("cell").allTextContents()).toEqual([
    "7",
    "6",
  ]);
  await page.locator(".sides", { hasText: "Write a failing test first" }).getByText("Replace it with").waitFor();
  await page.locator(".diff .removed", { hasText: "const leewayMs" }).waitFor();
});

test("it works by keyboard, and at a phone's width", async () => {
  const coppice = installation();
  const { session } = exampleSession(coppice.store, coppice.cwd);
  const page = await openPage(browser, (await serve(coppice, "-s", session.id)).url);
  await row(page, "Fixed, and all").waitFor();
  await composer(page).focus();
  await page.keyboard.press("Tab");
  await page.keyboard.press("ArrowUp");
  await page.getByText("Viewing").waitFor();
  await page.keyboard.press("End");
  await composer(page).waitFor();

  await page.setViewportSize({ width: 360, height: 640 });
  const overflow = () => page.locator(".app").evaluate((app) => app.scrollWidth - app.clientWidth);
  expect(await overflow()).toBe(0);
  await button(page, "Graph and chart").click();
  await row(page, "Eleven").click();
  await said(page, "Eleven, in four files.").waitFor();
  await button(page, "Sessions").click();
  await page.getByRole("link", { name: "Document the sign-in flow" }).click();
  await page.getByText("Open its parent").waitFor();
  expect(await overflow()).toBe(0);
});

test.for(["served", "exported"])(
  "%s: a session's text stays text, and nothing is loaded from elsewhere",
  async (how) => {
    const fetched: string[] = [];
    const other = createServer((request, response) => response.end(String(fetched.push(request.url!))));
    await new Promise<void>((resolve) => other.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => void other.close());
    const elsewhere = `http://127.0.0.1:${(other.address() as AddressInfo).port}`;
    const html = `</script><script>window.ran = 1</script><img src="${elsewhere}/img" onerror="window.ran = 1"><iframe src="${elsewhere}/frame"></iframe><!--`;
    const markdown = `![picture](${elsewhere}/picture) [run](javascript:window.ran=1) [link](${elsewhere}/link) a &amp; b &lt;i&gt;

\`\`\`html
${html}
\`\`\`

${html}`;
    const png = Buffer.from(
      "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
      "base64",
    );
    const attachments = [
      { name: html, mime: "image/png", data: png },
      { name: "drawing.svg", mime: "image/svg+xml", data: Buffer.from(`<svg><image href="${elsewhere}/svg"/></svg>`) },
      { name: "page.html", mime: "text/html", data: Buffer.from(html) },
    ];
    const coppice = installation();
    const session = coppice.store.create({ name: html, workspace: coppice.cwd });
    session.append({ ...user(html), attachments });
    const toolCalls = [{ id: "1", name: html, arguments: html }];
    session.append({ kind: "assistant", text: markdown, reasoning: { text: markdown }, toolCalls, model: html });
    const files = [{ path: "<b>.html", content: { mode: "file" as const, data: Buffer.from(html) } }];
    session.append({ kind: "tool", callId: "1", tool: html, text: html }, { files });
    session.createBranch("<i>branch</i>", session.append(assistant("The end")).commit);

    const page = await openPage(
      browser,
      how === "served" ? (await serve(coppice)).url : await exported(coppice, session),
    );
    await said(page, "The end").waitFor();
    for (const summary of await page.locator("summary").all()) await summary.click();
    await page.locator(".diff .added", { hasText: html }).waitFor();
    await page.getByText("Save drawing.svg").waitFor();
    await eventually(() => page.locator("img").evaluateAll((all: any[]) => all.map((img) => img.naturalWidth))).toEqual(
      [1],
    );
    expect(await page.locator(".user > .plain").textContent()).toBe(html);
    expect(await page.locator(".assistant > .markdown p").first().textContent()).toBe(
      "Image: picture [run](javascript:window.ran=1) link a & b <i>",
    );
    expect(await page.locator(".assistant > .markdown .code").textContent()).toBe(html);
    expect(await page.locator(".app").locator("script, iframe, b, i, [href^=javascript]").count()).toBe(0);
    expect(await page.evaluate("window.ran")).toBeUndefined();
    expect(fetched).toEqual([]);

    await page.getByRole("link", { name: "link", exact: true }).first().click();
    await eventually(() => fetched).toContain("/link");
  },
);

test.for(["served", "exported"])("%s: 20,000 messages open at the end, and only what is near is drawn", async (how) => {
  const coppice = installation();
  const session = longSession(coppice.store, coppice.cwd, 20_000);
  const page = await openPage(
    browser,
    how === "served" ? (await serve(coppice)).url : await exported(coppice, session),
  );
  await row(page, "message 20000").waitFor();
  expect(await isInView(page, "message 20000")).toBe(true);

  const transcript = page.getByLabel("Transcript");
  for (let pages = 1; pages <= 12; pages++) {
    await transcript.evaluate((element) => element.scrollTo(0, 0));
    await said(page, `message ${20_000 - pages * 40}`).waitFor();
    expect(await isInView(page, `message ${20_001 - pages * 40}`), "the reader's place is kept").toBe(true);
  }
  await eventually(() => page.locator("[data-commit]").count()).toBeLessThanOrEqual(120);
  await button(page, "Go to the end").click();
  await eventually(() => isInView(page, "message 20000")).toBe(true);

  await page.getByLabel("Commit graph").evaluate((element) => element.scrollTo(0, 0));
  await row(page, "message 19700").waitFor();
  expect(await page.getByLabel("Commit graph").getByRole("option").count()).toBeLessThan(50);
  await button(page, "Earlier turns").click();
  await page.getByLabel("message 19939: context").waitFor();
});

test("a long or deeply nested message can be read to its end", async () => {
  const coppice = installation();
  const texts = ["ask", `${">".repeat(300)} deep`, "ask", `${"[a](".repeat(10_000)}\n\n| a |\n| -: |\n| last cell |`];
  sessionWith(coppice.store, ...texts);
  const page = await openPage(browser, (await serve(coppice, "-s", "ask")).url);
  await said(page, texts[1]!).waitFor();
  await button(page, "Show all of it").click();
  await page.getByRole("cell", { name: "last cell" }).waitFor();
});

test("a command that needs agreement waits for it", async () => {
  const { coppice } = await installationWith([
    { toolCalls: [{ name: "write", arguments: { path: "a", content: "a" } }] },
    "Made",
  ]);
  await coppice.ok("--yes", "Make it");
  const page = await openPage(browser, (await serve(coppice)).url);
  await send(page, "/undo --files");
  await button(page, "Yes").waitFor();
  expect(existsSync(join(coppice.cwd, "a"))).toBe(true);
  await button(page, "Yes").click();
  await page.getByText("Undone: Make it").waitFor();
  expect(existsSync(join(coppice.cwd, "a"))).toBe(false);
});

test("a call that never got its result stays in the transcript", async () => {
  const coppice = installation();
  const toolCalls = ["answered", "abandoned"].map((id) => ({
    id,
    name: "read",
    arguments: JSON.stringify({ path: id }),
  }));
  const session = new App(coppice.env, coppice.cwd).store.create({ name: "cut short", workspace: coppice.cwd });
  session.append(user("one"));
  session.append({ ...assistant(""), toolCalls });
  session.append({ kind: "tool", tool: "read", callId: "answered", text: "content" });
  session.append(user("two"));
  const page = await openPage(browser, await exported(coppice, session));
  await said(page, "two").waitFor();
  expect(await page.locator(".open-call").allTextContents()).toEqual(["readabandonedno result"]);
});
