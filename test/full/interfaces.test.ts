import { spawn } from "node:child_process";
import { cpSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { installation, PROGRAM } from "../support/cli.ts";
import { connectEditor } from "../support/editor.ts";
import { mockModel } from "../support/mock-model-fixture.ts";
import { fsck, project } from "../support/scratch.ts";
import { inTerminal } from "../support/tmux.ts";

type Place = ReturnType<typeof installation>;
type Row = [name: string, words?: string[], body?: object];

/** Each command as words for a shell or a slash, and as a body for HTTP. */
const TABLE: Row[] = [
  ["show"],
  ["session-id"],
  ["log"],
  ["context-usage"],
  ["search", ["second"], { text: "second" }],
  ["rename", ["Two", "words"], { name: "Two words" }],
  ["tag", ["mark"], { name: ["mark"] }],
  ["undo"],
  ["redo"],
  ["rewind", ["HEAD~1"], { rev: "HEAD~1" }],
  ["branch"],
  ["merge", ["main", "--verbatim"], { rev: "main", verbatim: true }],
  ["compact"],
  ["agent", ["plan"], { name: "plan" }],
  ["reset"],
  ["diff", ["--agent"], { agent: true }],
  ["clone"],
  ["lineage"],
  ["show", ["--all"], { all: true }],
];

const slash = ([name, words = []]: Row) => `/${[name, ...words].join(" ")} --json`;

const INTERFACES: Record<string, (place: Place, id: string) => Promise<(row: Row) => Promise<unknown>>> = {
  shell:
    async (place) =>
    ([name, words = []]) =>
      place.json(name, ...words),

  async chat(place) {
    const terminal = inTerminal(place, ["-c"], { columns: 600, rows: 500 });
    await terminal.idle();
    const lastPrinted = /^(\[\]|[[{]\n(?: .*\n)+[\]}])\n+─/m;
    return async (row) => {
      terminal.submit(slash(row));
      const [, json] = lastPrinted.exec(await terminal.waitFor(lastPrinted))!;
      // Clears a draft, and keeps this result from being taken for the next one.
      terminal.press("C-u");
      terminal.submit("/version");
      await terminal.waitUntilGone(lastPrinted);
      return JSON.parse(json!);
    };
  },

  async http(place) {
    const { output } = place.start(["serve"]);
    const url = new URL(await vi.waitUntil(() => output.stdout.trim(), 30_000));
    const headers = { authorization: `Bearer ${url.searchParams.get("token")}`, "content-type": "application/json" };
    return async ([name, , body = {}]) => {
      const response = await fetch(`${url.origin}/api/commands/${name}`, {
        method: "POST",
        headers,
        body: JSON.stringify(body),
      });
      const reply: any = await response.json();
      return response.ok ? reply.data : reply;
    };
  },

  async editor({ cwd, env }, sessionId) {
    const child = spawn(process.execPath, [PROGRAM, "acp"], { cwd, env });
    onTestFinished(() => void child.kill("SIGKILL"));
    const editor = await connectEditor(child);
    await editor.agent.request("session/load", { sessionId, cwd, mcpServers: [] });
    return async (row) =>
      JSON.parse(/^`+\n([[{].*)\n`+\s*$/ms.exec((await editor.prompt(sessionId, slash(row))).said)![1]!);
  },
};

/** New commits, sessions and times differ from run to run; each id becomes the order in which it first appeared. */
function comparable(results: unknown[], home: string) {
  const ids = new Map<string, number>();
  const numbered = (id: string) => `#${ids.get(id.slice(0, 8)) ?? ids.set(id.slice(0, 8), ids.size).size - 1}`;
  const text = JSON.stringify(results).replaceAll(home, "HOME");
  return JSON.parse(text.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, "TIME").replace(/\b[0-9a-f]{8,40}\b/g, numbered));
}

test("one table of commands gives equal results through shell, chat, HTTP and an editor", async () => {
  const write = { toolCalls: [{ name: "write", arguments: { path: "new.txt", content: "new\n" } }] };
  const mock = await mockModel(({ messages }) => (messages.at(-1)?.text === "first prompt" ? write : "An answer."));
  const original = installation({ cwd: project(), env: mock.env });
  await original.ok("--yes", "first prompt");
  await original.ok("-c", "second prompt");
  const { id } = await original.json("path");

  const results: Record<string, unknown[]> = {};
  for (const [name, connect] of Object.entries(INTERFACES)) {
    const place = installation({ cwd: original.cwd, env: mock.env });
    cpSync(original.home, place.home, { recursive: true });
    const run = await connect(place, id);
    const answers: unknown[] = [];
    for (const row of TABLE) answers.push([row[0], await run(row)]);
    results[name] = comparable(answers, place.home);
    for (const { path } of place.store.list()) fsck(path);
  }
  expect(JSON.stringify(results.shell?.at(-1))).toMatch(/"merge".*"checkpoint".*"origin"/);
  for (const name of ["chat", "http", "editor"]) expect(results[name], name).toEqual(results.shell);
});
