import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { type Message, type SearchQuery, type Store, search } from "../../src/store/index.ts";
import { assistant, bothStores, memoryStore, sessionWith, user } from "../support/stores.ts";

const commits = async (store: Store, text: string, query: Partial<SearchQuery> = {}) =>
  (await search(store, { text, ...query })).hits.map((hit) => hit.commit);

describe.each(bothStores)("on $on", ({ makeStore }) => {
  test("finds words, parts, phrases, paths and CJK in any letter case", async () => {
    const store = makeStore();
    const session = sessionWith(store, "something else");
    const text = `Rename parseHTTPHeader in src/net/wire_format.ts, so the expired\r\n  token fails.
      数据库连接失败 ログイン 한국어 ΟΔΟΣ İSTANBUL Привет cafe\u0301 🌳 a "quoted" (x|y)* NOT c++ nul\0byte`;
    const { commit } = session.append(assistant(text));
    const queries = `RENAME|httphead|net/wire_format.ts|_form|Expired Token|库|连接|据库连接失|グイ|국어|οδοσ|οδος|istanbul|пРИВЕТ
      |CAFÉ|🌳|"quoted"|y)*|not C++|++|l\0b|so`;
    for (const query of queries.split("|")) {
      const { hits, scattered } = await search(store, { text: query, kinds: ["assistant"] });
      expect([hits.map((hit) => hit.commit), scattered], query).toEqual([[commit], false]);
    }
    for (const query of [
      '"rename"',
      "rename OR absent",
      "renam*",
      "r.name",
      "连库",
      "rename -token",
      "coppice.invalid",
    ]) {
      expect(await commits(store, query), query).toEqual([]);
    }
  });

  test("looks on every branch, before checkpoints, and in calls, long text and attachments", async () => {
    const store = makeStore();
    const session = sessionWith(store, "start");
    const start = session.head;
    const call = { id: "1", name: "shell", arguments: JSON.stringify({ command: 'echo "one"\ncd C:\\temp' }) };
    const file = (mime: string, text: string) => [{ name: "notes", mime, data: Buffer.from(text) }];
    const messages: Record<string, Message> = {
      '"one" cd c:\\temp': { kind: "assistant", text: "", toolCalls: [call] },
      "far end": { kind: "tool", callId: "1", tool: "shell", text: `${"filler ".repeat(20_000)}far end` },
      pondered: { kind: "assistant", text: "", reasoning: { text: "pondered" } },
      enclosed: { kind: "user", text: "see", attachments: file("text/plain", "enclosed") },
      summary: { kind: "checkpoint", reason: "compact", text: "summary" },
    };
    const written = Object.entries(messages).map(([text, message]) => [text, session.append(message).commit] as const);
    session.append({ kind: "user", text: "see", attachments: file("image/png", "pixels") });
    session.switchTo(session.createBranch("other", start));
    for (const [text, commit] of written) expect(await commits(store, text), text).toEqual([commit]);
    expect(await commits(store, "pixels")).toEqual([]);
  });

  test("shows a shared commit once, under the session that wrote it, and nothing that a fork cannot reach", async () => {
    const store = makeStore();
    const parent = sessionWith(store, "shared");
    const shared = parent.head;
    parent.append(assistant("afterwards"));
    const fork = store.fork(parent, shared);
    fork.append(user("newer"));
    expect((await search(store, { text: "shared" })).hits).toMatchObject([{ session: parent.id, commit: shared }]);
    expect((await search(store, { text: "shared", perSession: true })).hits).toHaveLength(2);
    store.disk.removeTree(parent.path);
    expect(await commits(store, "afterwards")).toEqual([]);
    expect((await search(store, { text: "shared" })).hits).toMatchObject([{ session: fork.id, commit: shared }]);
  });
});

test("prefers the phrase, and says when it settles for the words", async () => {
  const store = memoryStore();
  const session = sessionWith(store, "the token has expired", "only a token");
  expect(await search(store, { text: "expired token" })).toMatchObject({
    scattered: true,
    hits: [{ snippet: "the token has expired", highlights: ["token", "expired"] }],
  });
  const { commit } = session.append(user(`${"x ".repeat(100)}an Expired\ntoken\x1b[2J${" y".repeat(100)}`));
  const { hits, scattered } = await search(store, { text: "expired token" });
  expect([scattered, hits]).toMatchObject([false, [{ commit, highlights: ["Expired token"] }]]);
  expect(hits[0]?.snippet).toMatch(/^…[x ]+an Expired token␛\[2J[ y]+…$/);
});

test("filters, orders by time across sessions, and reports its limit", async () => {
  const store = memoryStore();
  const sessions = ["/a", "/b"].map((workspace) => store.create({ name: "s", workspace, time: 0 }));
  for (let time = 1; time <= 300; time++) {
    const message = time % 3 ? user(`note ${time}`) : { ...assistant(`note ${time}`), model: `p/M${time % 9}` };
    sessions[time % 2]?.append({ ...message, time });
  }
  const times = async (query: Partial<SearchQuery>) => {
    const { hits, more } = await search(store, { text: "note", ...query });
    return [hits.map((hit) => Date.parse(hit.time)), more];
  };
  expect(await times({ limit: 3 })).toEqual([[300, 299, 298], true]);
  expect(await times({ limit: 3, until: 4 })).toEqual([[3, 2, 1], false]);
  expect(await times({ limit: 2, workspace: "/b" })).toEqual([[299, 297], true]);
  expect(await times({ limit: 2, session: sessions[0]?.id })).toEqual([[300, 298], true]);
  expect(await times({ since: 100, until: 107, kinds: ["assistant"] })).toEqual([[105, 102], false]);
  expect(await times({ since: 280, model: "m3" })).toEqual([[300, 291, 282], false]);
  expect(await times({ perSession: true })).toEqual([[300, 299], false]);
  expect(await times({ text: "^NOTE 2\\d5$", regex: true, since: 280 })).toEqual([[295, 285], false]);
  expect((await times({}))[0]).toHaveLength(50);
  expect((await times({ limit: Infinity }))[0]).toHaveLength(300);
});

test("refuses what it cannot search for, and can be cancelled", async () => {
  const store = memoryStore();
  sessionWith(store, "text");
  for (const query of [{ text: " " }, { text: "(", regex: true }, { text: "a", limit: 1.5 }]) {
    await expect(search(store, query)).rejects.toMatchObject({ code: "usage" });
  }
  await expect(search(store, { text: "a".repeat(10_001) })).rejects.toMatchObject({ code: "limit" });
  await expect(search(store, { text: "a" }, { signal: AbortSignal.abort() })).rejects.toMatchObject({
    code: "cancelled",
  });
});

test("any part of any message is found", async () => {
  const unit = fc.constantFrom(..."aabbcZ09éΣςİßя中文ー🌳→ _-/.\n\t\u00a0\u3000\u2003\0\\");
  const cut = fc.tuple(fc.nat(), fc.integer({ min: 1, max: 12 }));
  const property = fc.asyncProperty(
    fc.array(unit, { minLength: 1, size: "medium" }),
    fc.array(cut),
    async (chars, cuts) => {
      const store = memoryStore();
      const { head } = sessionWith(store, chars.join(""));
      for (const [start, length] of cuts) {
        const text = chars
          .slice(start % chars.length)
          .slice(0, length)
          .join("");
        if (!text.trim()) continue;
        const { hits, scattered } = await search(store, { text, kinds: ["user"] });
        expect([hits[0]?.commit, scattered], text).toEqual([head, false]);
      }
    },
  );
  await fc.assert(property, { seed: 6, numRuns: 150 });
});

test("finds each part of a message with more distinct words than a run holds", async () => {
  const store = memoryStore();
  const words = Array.from({ length: 30_000 }, (_, at) => (Math.imul(at + 1, 0x9e3779b1) >>> 0).toString(36));
  const { head } = sessionWith(store, words.join(" "));
  for (const at of [0, 9000, 15_000, 29_998])
    expect(await commits(store, words.slice(at, at + 2).join(" "))).toEqual([head]);
});
