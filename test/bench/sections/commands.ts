// Every other command that needs no model or network, through each interface.
import { spawn } from "node:child_process";
import fs from "node:fs";
import { connectEditor } from "../../support/editor.ts";
import { bareNode, coppice, folder, type Scale, workspace } from "../bench.ts";
import { rareWord } from "../corpus.ts";
import { longSession, manySessions } from "../fixtures.ts";
import { clocked, count, figure, median, medians, run, timed } from "../measure.ts";
import { serve } from "../server.ts";
import { inTerminal } from "../terminal.ts";

const ROUNDS = 3;
const SLOW = 3;
/** In the chat: a result's closing bracket, then the editor with no spinner above it. */
const DONE = /\n(\]|\}|\[\])\s+─{20}/;

/** In an order that leaves the session as the next round needs it. `#` makes a name unique. */
const ON_A_SESSION = [
  ["path", "session-id", "show", "log", "tree", "branch", "lineage", "context-usage", "model", "agent"],
  ["diff", "diff --agent", "sdiff main HEAD~6", "export FOLDER/#.md", "export FOLDER/#.json", "rename name#", "tag t#"],
  ["undo", "redo", "rewind PROMPT", "cherry-pick PROMPT", "undo", "merge main --verbatim", "checkout main"],
  [
    "clone",
    "delete --yes",
    "use SESSION",
    "fork --at HEAD~4",
    "delete --yes",
    "use SESSION",
    "trash",
    "trash empty --yes",
  ],
  ["reset", "checkout HEAD~1", "checkout main", "doctor -s SESSION"],
].flat();

const ON_A_STORE = [
  "path",
  "sessions",
  "lineage",
  `search ${rareWord(3)}`,
  "search the",
  "stats",
  "transcripts",
  "help",
];

type Runner = { time(line: string): Promise<number>; close?(): unknown };

const INTERFACES: Record<string, (home: string, id: string) => Promise<Runner>> = {
  Shell: async (home) => ({ time: (line) => timed(coppice(home, ...line.split(" ")))() }),

  async Chat(home) {
    const terminal = inTerminal(coppice(home, "-c"));
    await terminal.type("", "build");
    // Ctrl-U clears a draft, and with --json no picker opens.
    return {
      time: (line) => clocked(() => terminal.type(`\x15/${line} --json\r`, DONE))(),
      close: terminal.close,
    };
  },

  async HTTP(home) {
    const server = await serve(home);
    return { time: (line) => clocked(() => server.post("/api/slash", { line: `/${line}` }))(), close: server.close };
  },

  async Editor(home, sessionId) {
    const { command, cwd, env } = coppice(home, "acp");
    const child = spawn(command[0]!, command.slice(1), { cwd, env });
    const editor = await connectEditor(child);
    await editor.agent.request("session/load", { sessionId, cwd: workspace, mcpServers: [] });
    const slash = async (line: string) => {
      const { said } = await editor.prompt(sessionId, `/${line} --json`);
      if (!/^`+\n[[{]/m.test(said)) throw new Error(`/${line} failed in the editor: ${said.slice(0, 500)}`);
    };
    return { time: (line) => clocked(() => slash(line))(), close: () => child.kill() };
  },
};

/** Median times by line, and then by interface. */
async function sweep(lines: string[], homeFor: (name: string) => string) {
  const times = new Map(lines.map((line) => [line, [] as number[]]));
  let unique = 0;
  for (const [name, connect] of Object.entries(INTERFACES)) {
    const home = homeFor(name);
    const { id } = JSON.parse((await run(coppice(home, "path", "--json"))).stdout);
    const shown = JSON.parse((await run(coppice(home, "show", "--json"))).stdout);
    const prompt = shown.findLast(({ kind }: any) => kind === "user").commit;
    const runner = await connect(home, id);
    const samples = new Map(lines.map((line) => [line, [] as number[]]));
    for (let round = 0; round <= ROUNDS; round++) {
      for (const line of lines) {
        const filled = line.replace("#", String(unique++)).replace("SESSION", id).replace("PROMPT", prompt);
        const ms = await runner.time(filled.replace("FOLDER", `${home}/out`));
        if (round > 0) samples.get(line)!.push(ms);
      }
    }
    await runner.close?.();
    for (const [line, values] of samples) times.get(line)!.push(median(values));
  }
  return times;
}

function print(title: string, sizes: number[], results: Map<string, number[]>[], bare: number) {
  const names = Object.keys(INTERFACES);
  console.log(`\n### ${title}: ${sizes.map(count).join(" / ")}, in ms\n`);
  console.log(`| Command | ${names.join(" | ")} |\n|---|${"---|".repeat(names.length)}`);
  const cell = (ms: number) => (ms > SLOW * bare ? `**${figure(ms)}**` : figure(ms));
  for (const line of results[0]!.keys()) {
    const cells = names.map((_, at) => results.map((times) => cell(times.get(line)![at]!)).join(" / "));
    console.log(`| \`${line.replace("FOLDER/#", "x").replace("#", "")}\` | ${cells.join(" | ")} |`);
  }
  console.log(`\nBold is over ${SLOW} times the start of bare Node, which took ${figure(bare)} ms.`);
}

export default async function commands({ tenfold }: Scale) {
  const [bare] = await medians(15, timed(bareNode));
  const lengths = [100, 20_000];
  const onSessions = [];
  for (const length of lengths) {
    const { home } = await longSession(length, "never forked");
    onSessions.push(
      await sweep(ON_A_SESSION, (name) => {
        const copy = folder(`sweep-${length}-${name}`, { "out/.keep": "" });
        fs.cpSync(home, copy, { recursive: true });
        return copy;
      }),
    );
  }
  print("Commands by the session's messages", lengths, onSessions, bare);

  const sizes = [10, tenfold ? 10_000 : 1000];
  const onStores = [];
  for (const size of sizes) {
    const { home } = await manySessions(size);
    onStores.push(await sweep(ON_A_STORE, () => home));
  }
  print("Commands by the store's sessions", sizes, onStores, bare);
}
