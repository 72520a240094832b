import { expect, test } from "vitest";
import { installation } from "../support/cli.ts";
import { scratch } from "../support/scratch.ts";
import { assistant, spoken, user } from "../support/stores.ts";
import { inTerminal } from "../support/tmux.ts";

function place() {
  const installed = installation({ env: { COPPICE_MODEL: "offline/echo" } });
  function session(name: string, prompts: string[], workspace = installed.cwd) {
    const made = installed.store.create({ name, workspace });
    for (const text of prompts) for (const message of [user(text), assistant(`re ${text}`)]) made.append(message);
    return made;
  }
  return { ...installed, session };
}

async function chatIn(where: ReturnType<typeof place>, args = ["-c"]) {
  const terminal = inTerminal(where, args);
  await terminal.idle();
  return terminal;
}

test("the session picker renames, deletes, searches, shows all workspaces and resumes", async () => {
  const here = place();
  here.session("abroad", ["far"], scratch());
  const alpha = here.session("alpha", ["about the okapi", "later"]);
  here.session("beta", ["b"]);
  here.session("gamma", ["g"]);
  const terminal = await chatIn(here, []);
  terminal.submit("/sessions");
  expect(await terminal.waitFor(/› gamma .*idle.*re g\n {2}beta .*\n {2}alpha /)).not.toContain("abroad");

  terminal.press("r");
  await terminal.waitFor("New name");
  terminal.submit(" ray");
  await terminal.waitFor("› gamma ray  ");
  terminal.press("Down", "d");
  await terminal.waitFor("Press d again");
  terminal.press("d");
  await terminal.waitFor(/gamma ray .*\n. alpha /);
  terminal.press("a");
  await terminal.waitFor("abroad");
  terminal.type("/okapi");
  await terminal.waitFor(/1\/1\n.*okapi.*\n› alpha .*about the okapi/);
  terminal.press("Enter");
  await terminal.waitFor("re later");
  await expect.poll(() => here.store.latest(here.cwd)?.id).toBe(alpha.id);
  expect(await here.json("trash")).toMatchObject([{ name: "beta" }]);
});

test("from a shell, the picker forks with the prompt ready to edit, and nests and clones the fork", async () => {
  const here = place();
  here.session("parent", ["one", "two"]);
  const terminal = inTerminal(here, ["resume"]);
  await terminal.waitFor("› parent");
  terminal.press("f");
  await terminal.waitFor(/Fork from before[\s\S]*› two/);
  terminal.press("Enter");
  await terminal.waitFor(/─\n two\s*\n─/);
  terminal.submit(" and a half");
  await terminal.waitFor("› two and a half");
  await terminal.idle();
  terminal.submit("/resume");
  await terminal.waitFor(/› parent .*\n {2}└─ parent \(fork\) +open/);
  terminal.press("Down", "c");
  await terminal.waitFor("Cloned from");
  expect(here.store.list().map(({ lineage }) => lineage?.relation)).toEqual(["clone", "fork", undefined]);
});

test("rewind, edit, go on, and take the way back", async () => {
  const here = place();
  const { id } = here.session("s", ["one", "two", "three"]);
  const terminal = await chatIn(here);
  terminal.submit("/rewind");
  await terminal.waitFor(/Rewind to before[\s\S]*› three/);
  terminal.press("Up", "Enter");
  await terminal.waitFor(/─\n two\s*\n─/);
  terminal.submit(" again");
  await terminal.waitFor("› two again");
  await terminal.idle();
  terminal.submit("/rewind");
  await terminal.waitFor("Back to main");
  terminal.press("Down", "Enter");
  await terminal.waitFor("On main");
  const session = here.store.open(id);
  expect(spoken(session).at(-1)).toBe("re three");
  expect(spoken(session, session.resolve("rewind"))).toContain("two again");
});

test("the tree unfolds, is searched, and moves on Enter, also into a relative", async () => {
  const here = place();
  const session = here.session("s", ["one"]);
  session.append(user("look"));
  session.append({
    kind: "assistant",
    text: "",
    toolCalls: ["1", "2"].map((id) => ({ id, name: "read", arguments: "{}" })),
  });
  const [found] = ["1", "2"].map((callId) =>
    session.append({ kind: "tool", tool: "read", callId, text: `needle${callId}` }),
  );
  session.append(assistant("seen"));
  const fork = here.store.fork(session, session.head);
  fork.append(user("elsewhere"));
  const terminal = await chatIn(here, ["-s", session.id]);
  terminal.submit("/tree");
  await terminal.waitFor(/▸ 2 tool calls: read\n› ● \(HEAD, .*main\) assistant: seen/);
  terminal.press("Up", "Right");
  await terminal.waitFor("tool: read: needle2");
  terminal.type("needle1");
  await terminal.waitFor("1/1");
  terminal.press("Enter");
  await terminal.waitFor("On checkout");
  expect(here.store.open(session.id).head).toBe(found!.commit);

  terminal.submit("/tree --family");
  await terminal.waitFor(`(${fork.id}:main) user: elsewhere`);
  terminal.press("PageDown", "Enter");
  await terminal.waitFor("On main");
  terminal.submit("/session-id");
  await terminal.waitFor(`coppice resume ${fork.id}`);
});

test("an ambiguous name lists its matches", async () => {
  const here = place();
  const twins = [here.session("twin", ["a"]), here.session("twin", ["b"])];
  const terminal = await chatIn(here);
  terminal.submit("/use twin");
  const screen = await terminal.waitFor("matches 2 sessions");
  for (const { id } of twins) expect(screen).toContain(`${id}  twin`);
});
