import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { fsck, writeFiles } from "../support/scratch.ts";
import { spoken } from "../support/stores.ts";
import { installationWith, serve } from "./serving.ts";

const echo = ({ prompt }: { prompt: string }) => `re ${prompt}`;
const write = (path: string) => ({ toolCalls: [{ name: "write", arguments: { path, content: "made\n" } }] });

function gate() {
  let open = () => {};
  const until = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { until, open };
}

test("a turn streams as events, and goes on in the current session until a new one is asked for", async () => {
  const { coppice } = await installationWith(echo);
  const server = await serve(coppice);
  const events = await (await server.begin({ message: "one" })).ended;
  expect(events.flatMap(({ type, delta }) => (type === "text" ? delta : [])).join("")).toBe("re one");
  expect(events.at(-1)).toMatchObject({ type: "turn-end", status: "completed", text: "re one" });
  const first = events.at(-1).session;
  expect((await server.chat({ message: "two" })).session).toBe(first);

  const second = (await server.chat({ message: "three", new: true })).session;
  await server.chat({ message: "aside", session: first.slice(0, 6) });
  await server.chat({ message: "four" });
  await server.command("new");
  expect((await server.get("/api/status")).session).toBeNull();
  const third = (await server.chat({ message: "five" })).session;

  const said = (id: string) => spoken(coppice.store.open(id)).filter((text) => !text.startsWith("re "));
  expect([first, second, third].map(said)).toEqual([["one", "two", "aside"], ["three", "four"], ["five"]]);
});

test("the current session is that of -s, else the latest, and is followed when a terminal moves it on", async () => {
  const { coppice, model } = await installationWith(echo);
  await coppice.ok("older");
  await coppice.ok("newer");
  const [newer, older] = await coppice.json("sessions");
  expect((await (await serve(coppice)).get("/api/status")).session).toBe(newer.id);

  const server = await serve(coppice, "-s", older.id);
  await server.chat({ message: "web 1" });
  await coppice.ok("-s", older.id, "terminal");
  expect(await server.chat({ message: "web 2" })).toMatchObject({ session: older.id, branch: "main" });
  const prompts = model.requests.at(-1)!.messages.filter(({ role }) => role === "user");
  expect(prompts.map(({ text }) => text)).toEqual(["older", "web 1", "terminal", "web 2"]);
});

test("agent and model hold for one turn, and the model command for those that follow", async () => {
  const { coppice } = await installationWith(echo);
  const server = await serve(coppice);
  const ranAs = async (body: object) => {
    const { model, agent } = (await (await server.begin({ message: "hi", ...body })).ended).find(
      (event) => event.type === "turn-start",
    );
    return `${agent} ${model}`;
  };
  expect(await ranAs({ agent: "plan", model: "openai/other" })).toBe("plan openai/other");
  expect(await ranAs({})).toBe("build openai/mock");
  await server.command("model", { name: "openai/third" });
  expect(await ranAs({})).toBe("build openai/third");
});

test("a message attaches files only when it asks to", async () => {
  const { coppice, model } = await installationWith(echo);
  writeFiles(coppice.cwd, { "notes.txt": "the notes' content" });
  const server = await serve(coppice);
  await server.chat({ message: "see @notes.txt" });
  await server.chat({ message: "see @notes.txt", mentions: true });
  expect(model.requests.map(({ prompt }) => prompt.includes("the notes' content"))).toEqual([false, true]);
});

test("a permission request arrives as an event, and is answered once", async () => {
  const { coppice, model } = await installationWith([write("a"), "no", write("b"), write("c"), "yes"]);
  const server = await serve(coppice);
  const denied = await server.begin({ message: "make a" });
  const request = await denied.next("permission");
  expect(request).toMatchObject({
    action: "edit",
    target: "a",
    always: "all edits",
    diff: expect.stringContaining("+made"),
  });
  await server.post(`/api/permissions/${request.id}`, { answer: "deny", reason: "not that name" });
  await denied.ended;
  expect(model.requests[1]!.messages.at(-1)!.text).toContain("not that name");
  expect((await server.post(`/api/permissions/${request.id}`, { answer: "once" })).status).toBe(404);

  const allowed = await server.begin({ message: "make b and c" });
  await server.post(`/api/permissions/${(await allowed.next("permission")).id}`, { answer: "always" });
  await allowed.ended;
  expect(["a", "b", "c"].map((name) => existsSync(join(coppice.cwd, name)))).toEqual([false, true, true]);
});

test("serve --yes allows what would be asked", async () => {
  const { coppice } = await installationWith([write("a"), "done"]);
  await (await serve(coppice, "--yes")).chat({ message: "make a" });
  expect(readFileSync(join(coppice.cwd, "a"), "utf8")).toBe("made\n");
});

test("a turn whose client drops is finished and saved, and what it then asks is denied", async () => {
  const { until, open } = gate();
  const { coppice } = await installationWith([{ text: "first", ...write("a"), until }, "could not", "next"]);
  const server = await serve(coppice);
  const turn = await server.begin({ message: "make a" });
  await turn.next("text");
  await turn.drop();
  open();
  const { session } = await server.chat({ message: "again" });
  expect(spoken(coppice.store.open(session))).toEqual(["make a", "first", "could not", "again", "next"]);
  expect(existsSync(join(coppice.cwd, "a"))).toBe(false);
});

test("a request outlives its client long enough for another to answer", async () => {
  const { coppice } = await installationWith([write("a"), "done"]);
  const server = await serve(coppice);
  const turn = await server.begin({ message: "make a" });
  await turn.next("permission");
  await turn.drop();
  const [waiting] = (await server.get("/api/status")).permissions;
  await server.post(`/api/permissions/${waiting.id}`, { answer: "once" });
  await vi.waitFor(() => expect(spoken(coppice.store.open(waiting.session))).toContain("done"), { timeout: 60_000 });
  expect(existsSync(join(coppice.cwd, "a"))).toBe(true);
});

test("cancelling, and stopping the server, keep what came", async () => {
  const { coppice } = await installationWith(({ prompt }) => ({ text: `half of ${prompt}`, hang: true }));
  const server = await serve(coppice);
  const cancel = async () => (await server.post("/api/cancel")).json();
  const first = await server.begin({ message: "one" });
  const { session, path } = await first.next("turn-start");
  const hasCome = (text: string) =>
    vi.waitUntil(async () => (await server.get(`/view/${session}`)).activity?.text === text, { timeout: 60_000 });
  await hasCome("half of one");
  expect(await cancel()).toEqual({ cancelled: true });
  expect((await first.ended).at(-1).status).toBe("interrupted");
  expect(await cancel()).toEqual({ cancelled: false });

  const second = await server.begin({ message: "two" });
  await hasCome("half of two");
  server.child.kill("SIGINT");
  expect((await second.ended).at(-1).status).toBe("interrupted");
  expect((await server.done).code).toBe(0);
  expect(spoken(coppice.store.open(session))).toEqual(["one", "half of one", "two", "half of two"]);
  fsck(path);
});

test("turns sent at once to one session take their turns, and each client gets only its own", async () => {
  const { coppice } = await installationWith(echo);
  const server = await serve(coppice);
  const messages = ["a", "b", "c", "d"];
  const turns = await Promise.all(messages.map(async (message) => (await server.begin({ message })).ended));
  const texts = turns.map((events) => events.flatMap(({ type, delta }) => (type === "text" ? delta : [])).join(""));
  expect(texts).toEqual(messages.map((message) => `re ${message}`));
  const [{ id }, ...others] = await coppice.json("sessions");
  expect(others).toEqual([]);
  expect(spoken(coppice.store.open(id))).toHaveLength(8);
});

test("50 chats at once lose nothing, and go on after they were dropped from memory", async () => {
  const { until, open } = gate();
  let waiting = 0;
  const { coppice } = await installationWith((request) => {
    if (++waiting === 50) open();
    return { text: echo(request), until };
  });
  const server = await serve(coppice);
  const ends = await Promise.all(Array.from({ length: 50 }, (_, at) => server.chat({ message: `${at}`, new: true })));
  await Promise.all(ends.map(({ session }) => server.chat({ message: "more", session })));
  for (const [at, { session }] of ends.entries()) {
    expect(spoken(coppice.store.open(session))).toEqual([`${at}`, `re ${at}`, "more", "re more"]);
  }
});

test("commands give what the shell gives, and one that reads leaves a turn running", async () => {
  const { until, open } = gate();
  const { coppice } = await installationWith(["hello", { text: "slow", until }]);
  await coppice.ok("hi");
  const server = await serve(coppice);
  for (const name of ["show", "sessions", "path", "version"]) {
    expect((await server.command(name)).data).toEqual(await coppice.json(name));
  }
  const typed = await (await server.post("/api/slash", { line: "/show --all" })).json();
  expect(`${typed.text}\n`).toBe(await coppice.ok("show", "--all"));

  const turn = await server.begin({ message: "more" });
  await turn.next("text");
  await server.command("show");
  await server.command("new");
  open();
  expect((await turn.ended).at(-1).status).toBe("completed");
});

test("a command that moves stops the server's turn first, unless it is refused, and a fork leaves it running", async () => {
  const { coppice } = await installationWith(({ prompt }) =>
    prompt === "hang" ? { text: "partial", hang: true } : `re ${prompt}`,
  );
  const server = await serve(coppice);
  const { session } = await server.chat({ message: "one" });
  const hanging = await server.begin({ message: "hang" });
  await hanging.next("text");
  const waiting = server.chat({ message: "two" });
  expect((await server.post("/api/commands/checkout", { rev: "nowhere" })).status).toBe(404);
  await server.command("fork", { session, at: "HEAD~1" });
  expect((await server.command("sessions", { active: true })).data).toMatchObject([{ id: session }]);

  expect((await server.command("undo")).data.undone).toBe("hang");
  expect((await hanging.ended).at(-1)).toMatchObject({ status: "interrupted", branch: "main" });
  expect(await waiting).toMatchObject({ status: "completed", branch: "undo" });
  const said = async (rev: string) =>
    (await server.command("log", { rev, limit: 4 })).data.map(({ text }: any) => text);
  expect(await said("HEAD")).toEqual(["re two", "two", "re one", "one"]);
  expect(await said("main")).toEqual(["partial", "hang", "re one", "one"]);

  await (await server.begin({ message: "hang" })).next("text");
  expect((await server.command("delete", { yes: true })).data.deleted).toEqual([session]);
});
