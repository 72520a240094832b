// A scripted session with a branch, a fork, tool calls and diffs. Its replies and figures are made up.
import type { Message, Session, Store } from "../../src/store/index.ts";

const BEFORE = `export function verify(token: Token, now: number): boolean {
  if (!hasValidSignature(token)) return false;
  return token.expiresAt > now;
}
`;
const AFTER = `export function verify(token: Token, now: number): boolean {
  if (!hasValidSignature(token)) return false;
  const leewayMs = 30_000;
  return token.expiresAt * 1000 + leewayMs > now;
}
`;
const file = (text: string) => [{ path: "src/verify.ts", content: { mode: "file" as const, data: Buffer.from(text) } }];

export function exampleSession(store: Store, workspace: string) {
  let time = Date.now() - 50 * 60_000;
  let input = 3200;
  let calls = 0;
  const session: Session = store.create({ name: "Tokens expire too early", workspace, time });
  function add(message: Message, files?: ReturnType<typeof file>) {
    time += 40_000;
    return session.append({ ...message, time }, { files }).commit;
  }
  const ask = (text: string) => add({ kind: "user", text });
  function reply(text: string, toolCalls?: { id: string; name: string; arguments: string }[]) {
    input += 900 + text.length * 6;
    const figures = { usage: { input, output: text.length }, cost: input / 2e6 + text.length / 1e5, durationMs: 2400 };
    return add({
      kind: "assistant",
      text,
      toolCalls,
      model: "local/coder",
      stop: toolCalls ? "tools" : "done",
      ...figures,
    });
  }
  function use(name: string, input: object, text: string, files?: ReturnType<typeof file>, failure?: "error") {
    const id = `call_${++calls}`;
    reply("", [{ id, name, arguments: JSON.stringify(input) }]);
    if (files) add({ kind: "files", text: "As found" }, file(BEFORE));
    add({ kind: "tool", callId: id, tool: name, text, failure }, files);
  }

  ask("How does sign-in work here?");
  use("read", { path: "src/sign-in.ts" }, "export async function signIn() {}");
  reply("A signed token is issued at sign-in, and checked on each request.");
  ask("Which tests cover it?");
  use("grep", { pattern: "verify\\(" }, "test/verify.test.ts:4");
  const reviewed = reply("Only the signature is tested, not the expiry.");
  const fork = store.fork(session, reviewed, { name: "Document the sign-in flow" });
  ask("People are signed out at once. Why?");
  use("read", { path: "src/verify.ts" }, BEFORE);
  use("shell", { command: "git log -3 -- src/verify.ts" }, "Switch to standard claims");
  const cause = reply("`expiresAt` is in seconds, but it is compared with milliseconds.");

  session.switchTo(session.createBranch("jwt-library", cause));
  ask("Replace it with a JWT library");
  use("shell", { command: "npm install jose" }, "added 1 package");
  use("shell", { command: "npm test" }, "3 failed", undefined, "error");
  reply("That changes the token format, so everyone would have to sign in again.");
  ask("How many callers would change?");
  reply("Eleven, in four files.");

  session.switchTo("main");
  ask("Write a failing test first");
  use("shell", { command: "npm test" }, "1 failed", undefined, "error");
  reply("The new test fails as expected: a fresh token is refused.");
  ask("Now fix it, and allow for clock skew");
  use("edit", { path: "src/verify.ts" }, "Edited src/verify.ts", file(AFTER));
  use("shell", { command: "npm test" }, "14 passed");
  reply(`Fixed, and all **14 tests** pass.

- \`expiresAt\` is now converted from seconds.
- A token stays valid for 30 seconds longer, for servers whose clocks differ.

\`\`\`ts
expect(verify(issue({ ttl: 60 }), Date.now() + 85_000)).toBe(true);
\`\`\``);
  return { session, fork };
}
