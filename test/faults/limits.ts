// The stated limits, each with a way to bring that much to the program.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { Readable } from "node:stream";
import { onTestFinished } from "vitest";
import { jsonl, piHeader, piUser } from "../import/samples.ts";
import { installation } from "../support/cli.ts";
import { mockModel } from "../support/mock-model-fixture.ts";
import { cleanEnv, git, scratch, writeFiles } from "../support/scratch.ts";
import { assistant, user } from "../support/stores.ts";

const MIB = 2 ** 20;
type Coppice = ReturnType<typeof installation>;
type Run = string[] | { args: string[]; env?: Record<string, string>; stdin?: Buffer };

interface Limit {
  under: number;
  over: number;
  /** Prepares that much, and says what to run. */
  with(amount: number, coppice: Coppice): Run | Promise<Run>;
  /** In the output, only past the limit. */
  refusal: RegExp;
  /** A command whose output counts too. */
  afterwards?: string[];
  /** The cap on peak memory, in MiB. */
  memory?: number;
  heavy?: boolean;
}

const lines = (bytes: number) => Buffer.alloc(bytes, "some words on a line\n");

/** Its first 80 MiB are text, and the rest takes no room. */
function bigFile(folder: string, name: string, bytes: number, start = "") {
  const data = lines(Math.min(bytes, 80 * MIB));
  data.write(start, "latin1");
  writeFiles(folder, { [name]: data });
  fs.truncateSync(join(folder, name), bytes);
}

/** A turn in which the model makes one call and then repeats the result. */
async function calling(name: string, input: unknown) {
  const { env } = await mockModel(({ body }) => {
    const result = body.messages.find(({ role }: any) => role === "tool");
    return result ? { text: [JSON.stringify(result.content)] } : { toolCalls: [{ name, arguments: input }] };
  });
  return { args: ["--yes", "go"], env };
}

function session({ store, cwd }: Coppice) {
  const made = store.create({ id: "one", name: "one", workspace: cwd });
  made.append(user("a"));
  made.append(assistant("b"));
  return made;
}

/** Pulls a session that stock git pushed. */
function pulling(fill: (made: ReturnType<typeof session>) => unknown) {
  const made = session(installation());
  fill(made);
  const remote = scratch();
  git(remote, "init", "-q", "--bare");
  git(remote, "fetch", "-q", made.path, "refs/heads/*:refs/heads/sessions/one/*");
  return ["pull", remote, "one"];
}

const withFile = (path: string, data: Buffer) => (made: ReturnType<typeof session>) =>
  made.append(user("c"), { files: [{ path, content: { mode: "file", data } }] });

function importing(write: (file: number) => void) {
  const path = join(scratch(), "input.jsonl");
  const file = fs.openSync(path, "w");
  fs.writeSync(file, jsonl([piHeader(1), piUser(1, null, "first")]));
  write(file);
  fs.closeSync(file);
  return ["import", path, "--here"];
}

export const LIMITS: Record<string, Limit> = {
  "a prompt": {
    under: 32 * MIB,
    over: 512 * MIB,
    with: async (bytes) => ({ args: [], stdin: lines(bytes), env: (await mockModel(["ok"])).env }),
    refusal: /limit of 32 MiB/,
    memory: 700,
  },
  "a file attached with @": {
    under: 10 * MIB,
    over: 8192 * MIB,
    async with(bytes, { cwd }) {
      bigFile(cwd, "big", bytes);
      return { args: ["see @big"], env: (await mockModel(["ok"])).env };
    },
    refusal: /over 10 MiB/,
  },
  "a file that is read": {
    under: 64 * MIB,
    over: 8192 * MIB,
    with(bytes, { cwd }) {
      bigFile(cwd, "big", bytes);
      return calling("read", { path: "big" });
    },
    refusal: /over 64 MiB/,
  },
  "an image": {
    under: 10 * MIB,
    over: 60 * MIB,
    with(bytes, { cwd }) {
      bigFile(cwd, "big.png", bytes, "\x89PNG\r\n");
      return calling("read", { path: "big.png" });
    },
    refusal: /over 10 MiB/,
  },
  "AGENTS.md": {
    under: MIB,
    over: 8192 * MIB,
    with(bytes, { cwd }) {
      bigFile(cwd, "AGENTS.md", bytes);
      return ["hello"];
    },
    refusal: /over 1 MiB/,
  },
  "a project's config": {
    under: MIB,
    over: 64 * MIB,
    with(bytes, { cwd }) {
      writeFiles(cwd, { ".coppice/config.json": "{}".padEnd(bytes) });
      return ["trust", "--yes"];
    },
    refusal: /no settings|over 1 MiB/,
  },
  "the lines of one read": {
    under: 2000,
    over: 5_000_000,
    with(count, { cwd }) {
      writeFiles(cwd, { big: "x\n".repeat(count) });
      return calling("read", { path: "big" });
    },
    refusal: /Continue with offset 2001/,
  },
  "the results of one search": {
    under: 499,
    over: 2_000_000,
    with(count, { cwd }) {
      writeFiles(cwd, { big: "x\n".repeat(count) });
      return calling("grep", { pattern: "x" });
    },
    refusal: /narrow/i,
  },
  "a command's output": {
    under: 29_000,
    over: 1024 * MIB,
    with: (bytes) => calling("shell", { command: `yes | head -c ${bytes}` }),
    refusal: /left out/,
  },
  "a search query": {
    under: 10_000,
    over: 120_000,
    with: (length, coppice) => session(coppice) && ["search", "x".repeat(length)],
    refusal: /10,?000/,
  },
  "a branch's name": {
    under: 200,
    over: 100_000,
    with: (length, coppice) => session(coppice) && ["branch", "x".repeat(length)],
    refusal: /longer than 200 bytes/,
  },
  "a session's name": {
    under: 200,
    over: 100_000,
    with: (length, coppice) => session(coppice) && ["rename", "x".repeat(length)],
    refusal: /x…/,
  },
  "the models of a replay": {
    under: 16,
    over: 1000,
    with: (count, coppice) =>
      session(coppice) && ["replay", "--yes", ...Array(count).fill(["-m", "offline/echo"]).flat()],
    refusal: /At most 16 models/,
  },
  "the depth of a pulled tree": {
    under: 256,
    over: 1500,
    with: (levels) => pulling(withFile(`${"d/".repeat(levels - 1)}file`, lines(10))),
    refusal: /256 levels/,
  },
  "a pulled file": {
    under: 100 * MIB,
    over: 400 * MIB,
    with: (bytes) => pulling(withFile("big", lines(bytes))),
    refusal: /100 MiB/,
    memory: 700,
    heavy: true,
  },
  "the branches of a pulled session": {
    under: 9990,
    over: 30_000,
    with: (count) =>
      pulling(({ path, head }) => {
        const refs = Array.from({ length: count }, (_, at) => `${head} refs/heads/b${at}\n`);
        fs.appendFileSync(join(path, "packed-refs"), refs.join(""));
      }),
    refusal: /10,000 branches/,
    heavy: true,
  },
  "the paths of a pulled commit": {
    under: 999,
    over: 100_000,
    with: (folders) =>
      pulling(({ path, head }) => {
        const written = (input: string, ...args: string[]) =>
          execFileSync("git", args, { cwd: path, env: cleanEnv, input, encoding: "utf8" }).trim();
        const tree = (count: number, entry: string, name = "n") =>
          written(Array.from({ length: count }, (_, at) => `${entry}\t${name}${at || ""}\n`).join(""), "mktree");
        const inner = tree(1000, `100644 blob ${written("x", "hash-object", "-w", "--stdin")}`);
        const top = tree(1, `040000 tree ${tree(folders, `040000 tree ${inner}`)}`, "files");
        git(path, "update-ref", "refs/heads/main", written("many", "commit-tree", top, "-p", head));
      }),
    refusal: /1,000,000 files/,
  },
  "the files that a command changes": {
    under: 19_990,
    over: 100_000,
    with(count, { cwd }) {
      git(cwd, "init", "-q");
      return calling("shell", { command: `seq ${count} | xargs touch` });
    },
    afterwards: ["git", "--", "log", "-2"],
    refusal: /past the limit of 20000/,
    heavy: true,
  },
  "the files that a replay copies": {
    under: 19_990,
    over: 60_000,
    with(count, coppice) {
      for (let at = 0; at < count; at++) fs.writeFileSync(join(coppice.cwd, `${at}`), "");
      return session(coppice) && ["replay", "--yes", "-m", "offline/echo"];
    },
    refusal: /too much to copy/,
    heavy: true,
  },
  "an HTML export": {
    under: 24,
    over: 100,
    with(tens, coppice) {
      const made = session(coppice);
      for (let at = 0; at < tens; at++) made.append(assistant(`${at} ${lines(9.5 * MIB)}`));
      return ["export", "page.html"];
    },
    refusal: /over 250 MiB/,
    memory: 2500,
    heavy: true,
  },
  "the time of a search pattern": {
    under: 15,
    over: 100,
    with: (length, coppice) =>
      session(coppice).append(user(`${"x".repeat(length)}!y`)) && ["search", "--regex", "(x+)+y|!"],
    refusal: /over 5 seconds/,
    heavy: true,
  },
  "the tools of an MCP server": {
    under: 500,
    over: 50_000,
    with(count, { home }) {
      const server = `require("readline").createInterface(process.stdin).on("line", (line) => {
        const { id, method, params } = JSON.parse(line);
        const tools = Array.from({ length: ${count} }, (_, at) => ({ name: "t" + at, inputSchema: { type: "object" } }));
        const hello = { ...params, capabilities: { tools: {} }, serverInfo: { name: "many", version: "1" } };
        if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: method === "initialize" ? hello : { tools } }));
      })`;
      const many = { command: process.execPath, args: ["-e", server], waitSeconds: 60 };
      writeFiles(home, { "config.json": JSON.stringify({ mcpServers: { many } }) });
      return ["hello"];
    },
    refusal: /over 500 tools/,
  },
  "an imported line": {
    under: 255,
    over: 1024,
    with: (mebibytes) =>
      importing((file) => {
        fs.writeSync(file, JSON.stringify(piUser(2, 1, "second")).replace(/}$/, ',"padding":"'));
        for (let at = 0; at < mebibytes; at++) fs.writeSync(file, Buffer.alloc(MIB, "x"));
        fs.writeSync(file, '"}\n');
      }),
    refusal: /skipped/i,
    memory: 1400,
    heavy: true,
  },
  "the messages of an imported session": {
    under: 999_000,
    over: 3_000_000,
    with: (count) =>
      importing((file) => {
        for (let at = 2; at < count; at++) fs.writeSync(file, jsonl([piUser(at, at - 1, "x")]));
      }),
    refusal: /limit of 1,?000,?000/,
    memory: 2500,
    heavy: true,
  },
  "a model's answer": {
    under: 250,
    over: 100_000,
    async with(mebibytes) {
      const padding = `: ${"x".repeat(1020)}\n\n`.repeat(1024);
      const end = `data: ${JSON.stringify({ choices: [{ delta: { content: "ok" }, finish_reason: "stop" }] })}\n\n`;
      const server = createServer((_, response) => {
        response.setHeader("content-type", "text/event-stream");
        Readable.from([...Array(mebibytes).fill(padding), end]).pipe(response);
      });
      onTestFinished(() => void server.close());
      await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
      const OPENAI_BASE_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
      return { args: ["hello"], env: { OPENAI_BASE_URL, OPENAI_API_KEY: "key", COPPICE_MODEL: "openai/mock" } };
    },
    refusal: /256 MiB/,
    memory: 600,
    heavy: true,
  },
};
