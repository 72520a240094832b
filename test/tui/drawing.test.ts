import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { History } from "../../src/store/history.ts";
import { markdownBlocks } from "../../src/tui/transcript/markdown.ts";
import { PieceCutter } from "../../src/tui/transcript/pieces.ts";
import { chatInTerminal, eventually, KEYS } from "./terminal.ts";

const CODE = Array.from({ length: 90 }, (_, at) => (at % 3 === 2 ? "" : `const line${at} = "<${at}>";`))
  .join("\n")
  .trim();
const MIXED = `# 見出し\n\n日本語の長い文章 😀👨‍👩‍👧 **bold**\n\n- a\n  - 深い\n\n> quote\n\n| a | 表 |\n|---|---|\n| 1 | 2 |\n\n\`\`\`js\nlet a = "日本";\n\`\`\`\n\nEND`;
const COLOUR = /\x1b\[[\d;]*m/;

test("a reply longer than the window ends up in the scrollback once, whole and highlighted", async () => {
  const chat = await chatInTerminal([{ text: `Look:\n\n\`\`\`ts\n${CODE}\n\`\`\`\n\nDone.`, chunkDelayMs: 1 }], {
    rows: 12,
  });
  chat.submit("code");
  await chat.shows("Done.");
  await chat.idle();
  await eventually(() => expect(chat.all()).toContain(`› code\n\nLook:\n\n\`\`\`ts\n${CODE}\n\`\`\`\n\nDone.\n\n──`));
  expect(chat.all().match(/line0 /g)).toHaveLength(1);
  expect(chat.state.written).toContain("\x1b[35mconst\x1b[39m line88");

  chat.state.written = "";
  chat.send("x");
  await chat.editorHolds("x");
  expect(chat.state.written).not.toMatch(/Done|line88/);
});

test("however Markdown is streamed, it is cut into the same pieces", () => {
  const part = fc.constantFrom("\n", "\n\n", "```", "```js\n", "~~~\n", "- ", "1. ", "  ", "word", "\r\n", "| a |");
  const cut = (deltas: string[]) => {
    const cutter = new PieceCutter();
    return [...deltas.flatMap((delta) => cutter.push(delta)), ...cutter.end()];
  };
  const property = fc.property(fc.array(part, { maxLength: 80, size: "max" }), (parts) => {
    const text = parts.join("");
    expect(cut([...text])).toEqual(cut([text]));
    expect(
      cut([text])
        .map((piece) => (piece.startsInCode ? piece.text.replace(/.*/, "") : piece.text))
        .join("\n")
        .match(/word/g),
    ).toEqual(text.match(/word/g));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a link that is defined in another paragraph keeps its address", () => {
  const lines = markdownBlocks("See [this][1].\n\n[1]: https://example.com/a").flatMap((block) =>
    block.render(80, false),
  );
  expect(lines.join("\n")).toContain("https://example.com/a");
});

test("no escape code of a model or a command reaches the terminal", async () => {
  const codes = "\x1b]52;c;eA==\x07\x1b[2J\x9b2J\x1b[8m\u202e";
  const call = { name: "shell", arguments: { command: `printf '%s' '${codes}'` } };
  const text = `${codes} [a](http://b${codes}) &#27;[2J\n\n\`\`\`js${codes}\n${codes}\n\`\`\``;
  const chat = await chatInTerminal([{ reasoning: codes, text, toolCalls: [call] }, "END"], { yes: true });
  chat.submit("go");
  await chat.shows("END");
  chat.send(KEYS.ctrlO);
  await chat.shows("Expanded transcript");
  expect(chat.state.written).not.toMatch(/\x1b\]|\x1b\[2J|\x1b\[8m|[\x07\x9b\u202e]/);
});

test("NO_COLOR leaves no style", async () => {
  const chat = await chatInTerminal([MIXED], { env: { NO_COLOR: "1" } });
  chat.submit("go");
  await chat.shows("END");
  expect(chat.state.written).not.toMatch(COLOUR);
});

test.each([2, 5, 9, 20])("a window of %i columns works, and is laid out anew when it widens", async (columns) => {
  const chat = await chatInTerminal(
    [{ toolCalls: [{ name: "write", arguments: { path: "a", content: "日本\n" } }] }, MIXED],
    {
      columns,
      rows: 6,
      yes: true,
    },
  );
  chat.submit("日本語で 😀");
  await eventually(() => expect(chat.saved("assistant")).toHaveLength(2));
  chat.send("日本語 /");
  chat.resize(80, 40);
  await chat.shows("› 日本語で 😀");
  await chat.shows(/日本語の長い文章 .* bold[\s\S]*END/);
  await chat.editorHolds("日本語 /");
});

test("tool output is compact, and whole in the expanded view", async () => {
  const chat = await chatInTerminal(
    [{ toolCalls: [{ name: "shell", arguments: { command: "seq 101 112" } }] }, "END"],
    { yes: true },
  );
  chat.submit("go");
  await chat.shows("● shell seq 101 112\n  … 7 earlier lines (ctrl+o)\n  108");
  chat.send(KEYS.ctrlO);
  await chat.shows("  101\n  102");
  chat.send(KEYS.esc);
  await chat.shows(/7 earlier lines[\s\S]*END/);
});

test("resuming reads only the end of a long session, and marks what happened there", async () => {
  let walked = 0;
  const { walk } = History.prototype;
  const chat = await chatInTerminal([], {
    rows: 40,
    async before({ chat: shell }) {
      await shell.ensureSession("long", [
        ...Array.from({ length: 1000 }, (_, at) => ({ kind: at % 2 ? "assistant" : "user", text: `message ${at}` })),
        { kind: "checkpoint", reason: "compact", text: "The summary." },
        { kind: "approval", text: "The design." },
        { kind: "merge", text: "What was learned." },
        { kind: "event", event: "verify", failed: true, text: "It failed.\n$ npm test\n1 failing" },
      ] as any);
      vi.spyOn(History.prototype, "walk").mockImplementation(function* (this: History, commit) {
        for (const entry of walk.call(this, commit)) {
          walked++;
          yield entry;
        }
      });
    },
  });
  await chat.shows(
    /message 999\n\n── Compacted.*\n {2}The summary.\n\n── Approved[\s\S]*── Merged[\s\S]*check failed.*\n.*npm test/,
  );
  await chat.shows("long · main");
  vi.restoreAllMocks();
  expect(chat.all()).toContain("Earlier messages are not shown");
  expect(walked).toBeLessThan(400);
});

test("the footer of a long session comes from its recent replies", async () => {
  const reply = {
    kind: "assistant",
    text: "ok",
    model: "openai/other",
    agent: "plan",
    usage: { input: 7000, output: 0 },
  };
  const turns = Array.from({ length: 100 }, () => [{ kind: "user", text: "go" }, reply]).flat();
  const routed = [
    { kind: "user", text: "look", agent: "explore" },
    { ...reply, agent: "explore" },
  ];
  const context = vi.spyOn(History.prototype, "context");
  const chat = await chatInTerminal([], {
    async before({ chat: shell }) {
      await shell.ensureSession("long", [...turns, ...routed] as any);
      context.mockClear();
    },
  });
  await chat.shows("long · main · openai/other · plan · 7.0k tokens");
  expect(context).not.toHaveBeenCalled();
  context.mockRestore();
});
