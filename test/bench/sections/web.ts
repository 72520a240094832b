import { spawnSync } from "node:child_process";
import { chromium } from "playwright-core";
import { folder } from "../bench.ts";
import { longSession, openStore } from "../fixtures.ts";
import { clocked, heading, medians, row } from "../measure.ts";
import { ANSWER } from "../model.ts";
import { serve } from "../server.ts";

const CHATS = 50;
const TURNS = 10;

export default async function web() {
  heading("HTTP and the page");
  await manyChats();
  const executablePath = spawnSync("sh", ["-c", "command -v chromium"]).stdout.toString().trim();
  if (executablePath) await firstScreen(executablePath);
  else console.log("| The page's first screen | not measured: chromium is not on PATH | | | |");
}

async function manyChats() {
  const home = folder("home-http");
  const server = await serve(home);
  const prompts = (chat: number) => Array.from({ length: TURNS }, (_, turn) => `chat ${chat} turn ${turn}`);
  const talk = async (chat: number) => {
    let session: string | undefined;
    for (const message of prompts(chat)) {
      const events = await server.post("/api/chat", session ? { message, session } : { message, new: true });
      session = /"session":"(\w+)"/.exec(events)![1];
    }
    return session!;
  };
  const ids = await Promise.all(Array.from({ length: CHATS }, (_, chat) => talk(chat)));
  for (const [chat, id] of ids.entries()) {
    const { history, head } = openStore(home).open(id);
    const stored = history
      .conversation(head)
      .slice(2)
      .map(({ message }) => message.text);
    if (
      stored.join() !==
      prompts(chat)
        .flatMap((prompt) => [prompt, ANSWER])
        .join()
    )
      throw new Error(`${id} lost messages`);
  }
  row(
    `${CHATS} chats at once, ${TURNS} turns each, all found stored: peak memory`,
    "MB",
    server.peakMegabytes(),
    "the bound",
    300,
    1,
  );
  await server.close();
}

async function firstScreen(executablePath: string) {
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  const page = await browser.newPage();
  const opening = async (messages: number) => {
    const { home, id } = await longSession(messages, "imported");
    const server = await serve(home);
    const open = clocked(async () => {
      await page.goto(`${server.url}#session=${id}`);
      await page.locator("article[data-commit]").last().waitFor();
    });
    return { server, time: () => page.goto("about:blank").then(open) };
  };
  const [short, long] = [await opening(100), await opening(20_000)];
  const [ofLong, ofShort] = await medians(9, long.time, short.time);
  row("The page's first screen, 20,000 messages", "ms", ofLong, "100 messages", ofShort, 2);
  await Promise.all([browser.close(), short.server.close(), long.server.close()]);
}
