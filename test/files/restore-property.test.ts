import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fsck, project, scratch, writeFiles } from "../support/scratch.ts";
import { contents, obedientChat } from "./agent.ts";

const START = { a: "one\ntwo\n", "d/b": "crlf\r\n", "sp ace": Buffer.from([0, 255, 1]), ".gitattributes": "# none\n" };

const path = fc.constantFrom("a", "d", "d/b", "d/e/f", "sp ace", "new", "%é");
const word = fc.constantFrom("x", "y\\n", "\\0\\377", "z\\r\\n", "");
const room = (file: string) => `mkdir -p "$(dirname '${file}')"`;
const command = fc.oneof(
  fc.tuple(path, word).map(([file, text]) => `${room(file)}; [ -L '${file}' ] || printf '${text}' >> '${file}'`),
  fc.tuple(path, word).map(([file, text]) => `rm -rf '${file}'; ${room(file)}; printf '${text}' > '${file}'`),
  path.map((file) => `rm -rf '${file}'`),
  path.map((file) => `rm -rf '${file}'; mkdir '${file}' && echo in > '${file}/b'`),
  fc.tuple(path, path).map(([from, to]) => `[ -e '${to}' ] || mv '${from}' '${to}'`),
  fc.tuple(path, fc.constantFrom("+x", "-x")).map(([file, bit]) => `[ -f '${file}' ] && chmod ${bit} '${file}'`),
  path.map((file) => `rm -rf '${file}'; ln -s /nonexistent/target '${file}'`),
);
const commands = fc.array(command, { minLength: 1, maxLength: 3 }).map((list) => list.join("; "));
const call = (name: string, input: object) => JSON.stringify({ name, arguments: input });
const turn = fc.oneof(
  { weight: 3, arbitrary: commands.map((text) => [text]) },
  fc.tuple(path, fc.string()).map(([path, content]) => [call("read", { path }), call("write", { path, content })]),
  fc.constant([call("read", { path: "a" }), call("edit", { path: "a", old_string: "two", new_string: "2" })]),
);
const byHand = (cwd: string, text: string) => execFileSync("sh", ["-c", `${text}; true`], { cwd, stdio: "ignore" });
const RUNS = { seed: 4, numRuns: 6 };

test.each(["git", "plain"])("in a %s folder, restoring to each commit gives the workspace as it was then", (kind) =>
  fc.assert(
    fc.asyncProperty(fc.array(turn, { minLength: 2, maxLength: 4 }), fc.nat(), async (turns, shuffle) => {
      const cwd = kind === "git" ? project(START) : scratch(START);
      writeFiles(cwd, { "d/b": "uncommitted\n", new: "untracked\n" });
      const { chat, say, travel } = await obedientChat({ cwd });
      const then: [string, object][] = [];
      let previous = contents(cwd);
      chat.on((event) => {
        if (event.type !== "entry") return;
        // A `files` commit is written with the result that follows it, and stands for the moment before.
        if (event.entry.message.kind !== "files") previous = contents(cwd);
        then.push([event.entry.commit, previous]);
      });
      for (const text of turns.flat()) await say(text);

      const order = fc.sample(fc.shuffledSubarray(then, { minLength: then.length }), { seed: shuffle, numRuns: 1 });
      for (const [commit, expected] of order.flat()) {
        await travel(commit);
        expect(contents(cwd)).toEqual(expected);
      }
      expect(fsck(chat.session!.path)).toBe("");
    }),
    RUNS,
  ),
);

test.each(["git", "plain"])("in a %s folder, a restore can be taken back, hand edits and all", (kind) =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(commands, commands), { minLength: 1, maxLength: 3 }), async (turns) => {
      const cwd = kind === "git" ? project(START) : scratch(START);
      const { say, travel, prompts } = await obedientChat({ cwd });
      for (const [agents, mine] of turns) {
        await say(agents);
        byHand(cwd, mine);
      }
      const before = contents(cwd);
      for (const { commit, parents } of prompts()) {
        // A file of the user's own that the session does not know may stand in the way; then nothing changes.
        const restored = await travel(commit, { position: parents[0] }).catch((error) => {
          expect(error.code).toBe("conflict");
        });
        if (restored) await travel(restored.undo);
        expect(contents(cwd)).toEqual(before);
      }
    }),
    RUNS,
  ),
);
