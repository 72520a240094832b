import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { installation } from "../support/cli.ts";
import { mockModel } from "../support/mock-model-fixture.ts";
import { scratch } from "../support/scratch.ts";
import { inTerminal } from "../support/tmux.ts";

const write = { toolCalls: [{ name: "write", arguments: { path: "a.txt", content: "hello\n" } }] };

test("chat, allow an edit, leave, and go on with the command that was printed", async () => {
  const place = installation({ env: (await mockModel([write, "Written."])).env });
  const first = inTerminal(place);
  await first.idle();
  first.submit("write a file");
  await first.waitFor("Allow this edit?");
  first.press("Enter");
  await first.waitFor("Written.");
  expect(first.capture({ colours: true })).toContain("\x1b[32mhello");
  first.press("C-d");
  const [, id] = /coppice -s (\S+)/.exec(await first.waitFor("[exit 0] [terminal restored]"))!;
  expect(first.display("#{cursor_flag} #{wrap_flag}")).toBe("1 1");

  await inTerminal(place, ["-s", id!]).waitFor(
    /› write a file\n\n● write a.txt {2}\+1 -0\n {3}1 \+ hello\n\nWritten\./,
  );
});

test("resizing while a reply streams leaves one editor and every line", async () => {
  const lines = Array.from({ length: 12 }, (_, at) => `第${at}行 😀 is a sentence that is wider than a narrow window.`);
  const place = installation({ env: (await mockModel([{ text: lines.join("\n\n"), chunkDelayMs: 15 }])).env });
  const terminal = inTerminal(place, [], { columns: 80, rows: 20 });
  await terminal.idle();
  terminal.submit("go");
  await terminal.waitFor("第2行");
  terminal.resize(30, 20);
  await terminal.waitFor(/第11行 😀 is a sentence that\nis wider than a narrow window\./);
  terminal.resize(100, 24);
  await terminal.waitFor(/第10行.*window\.\n\n第11行.*window\.\n\n─{100}\n\n─{100}\n/);
  const all = terminal.capture({ scrollback: true });
  for (const at of lines.keys()) expect(all).toContain(`第${at}行`);
  expect(terminal.capture().match(/^─+$/gm)).toHaveLength(2);
  expect(readdirSync(place.env.HOME)).toEqual(["coppice"]);
});

test.each(["SIGINT", "SIGTERM", "SIGHUP"])("%s keeps what came and restores the terminal", async (signal) => {
  const place = installation({ env: (await mockModel([{ text: "Half an", hang: true }])).env });
  const terminal = inTerminal(place);
  await terminal.idle();
  terminal.submit("go");
  await terminal.waitFor("Half an");
  process.kill(terminal.pid(), signal);
  await terminal.waitFor("[exit 130] [terminal restored]");
  expect((await place.json("show")).at(-1).text).toBe("Half an");
});

test("an uncaught error restores the terminal", async () => {
  const folder = scratch({ "fault.cjs": 'process.on("SIGUSR2", () => { throw new Error("A fault"); });' });
  const env = { COPPICE_MODEL: "offline/echo", NODE_OPTIONS: `--require ${join(folder, "fault.cjs")}` };
  const terminal = inTerminal(installation({ env }));
  await terminal.idle();
  terminal.press("C-o");
  await terminal.waitFor("Expanded transcript");
  process.kill(terminal.pid(), "SIGUSR2");
  expect(await terminal.waitFor("[terminal restored]")).toContain("Error: A fault");
  expect(terminal.display("#{cursor_flag} #{alternate_on}")).toBe("1 0");
});

test("--no-save writes neither a session nor the history", async () => {
  const place = installation({ env: (await mockModel(["Forgotten."])).env });
  const terminal = inTerminal(place, ["--no-save"]);
  await terminal.idle();
  terminal.submit("a secret");
  await terminal.waitFor(/Forgotten\.[\s\S]*not saved/);
  terminal.press("C-c", "C-c");
  expect(await terminal.waitFor("[exit 0]")).not.toContain("coppice -s");
  expect(existsSync(place.home)).toBe(false);
});

test.each([
  ["y", "[exit 0] [terminal restored]", true],
  ["C-c", "[exit 130] [terminal restored]", false],
])("a one-shot command asks on the terminal, and takes %s", async (key, ending, isWritten) => {
  const place = installation({ env: (await mockModel([write, "Written."])).env });
  const terminal = inTerminal(place, ["write a file please now"]);
  await terminal.waitFor("Allow this edit?");
  terminal.press(key);
  expect(await terminal.waitFor(ending)).not.toContain("Allow this edit?");
  expect(existsSync(join(place.cwd, "a.txt"))).toBe(isWritten);
});

test("what was typed before a one-shot command asks does not answer it", async () => {
  const typeAhead = async () => {
    terminal.submit("y");
    await terminal.waitFor(/^y$/m);
    return write;
  };
  const place = installation({ env: (await mockModel([typeAhead])).env });
  const terminal = inTerminal(place, ["write a file please now"]);
  await terminal.waitFor("Allow this edit?");
  terminal.press("Escape");
  await terminal.waitFor("[exit 130]");
  expect(existsSync(join(place.cwd, "a.txt"))).toBe(false);
});
