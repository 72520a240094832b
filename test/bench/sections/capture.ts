import { workspaceTools } from "../../../src/workspace/index.ts";
import { env, git, project } from "../bench.ts";
import { clocked, heading, medians, row } from "../measure.ts";

function toolsIn(files: number) {
  const paths = Array.from({ length: files }, (_, n) => [`part${n % 500}/file${n}.txt`, `value ${n} is 0\n`]);
  const root = project(`project-${files}`, Object.fromEntries(paths));
  const tools = workspaceTools({ root, env, secrets: { variables: [], values: [] } });
  const seen = new Map<string, string>();
  let version = 0;
  async function call(name: string, input: object) {
    const context = { callId: "call", signal: new AbortController().signal, seen, onOutput() {} };
    const outcome = await (await tools.find((tool) => tool.name === name)!.prepare(input, context)).run();
    for (const { path, hash } of outcome.seen ?? []) seen.set(path, hash);
    if (name !== "read" && outcome.changes?.length !== 1)
      throw new Error(`${name} captured no change: ${outcome.text}`);
  }
  const path = "part1/file1.txt";
  return {
    root,
    read: () => call("read", { path }),
    edit: () => call("edit", { path, old_string: `is ${version}`, new_string: `is ${++version}` }),
    shell: () => call("shell", { command: "echo more >> part2/file2.txt" }),
  };
}

export default async function capture() {
  heading("Capturing changes in a repository of 50,000 files");
  const [small, large] = [toolsIn(50), toolsIn(50_000)];
  // Git distrusts files that are as new as its index, and would hash them all each time.
  await new Promise((resolve) => setTimeout(resolve, 1500));
  git(large.root, "status");
  // Here the code is compiled from TypeScript on first use, which the bundled program does not pay for.
  await small.shell();
  const first = await clocked(large.shell)();
  const [shell, status] = await medians(
    11,
    clocked(large.shell),
    clocked(() => git(large.root, "status")),
  );
  row("One shell command, with capture", "ms", shell, "`git status`", status, 2.5);
  row("The first one, which also copies the index", "ms", first, "`git status`", status, 2.5);
  await Promise.all([small.read(), large.read()]);
  const [inLarge, inSmall] = await medians(31, clocked(large.edit), clocked(small.edit));
  row("One edit", "ms", inLarge, "with 50 files", inSmall, 1.25);
}
