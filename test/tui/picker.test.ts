import { expect, test } from "vitest";
import { dialogsInTerminal, gate, KEYS, pasted } from "./terminal.ts";

const choices = (...labels: string[]) => labels.map((label) => ({ value: label, label }));
const fruit = choices("apple", "banana", "cherry");
const keys = [
  { key: "r", label: "rename" },
  { key: "d", label: "delete", twice: true },
];

test("arrows move from the selected row, and Esc backs out", async () => {
  const { dialogs, send, shows } = dialogsInTerminal();
  const first = dialogs.pick({ title: "Fruit", choices: fruit, selected: 1 });
  await shows("› banana");
  send(KEYS.down, KEYS.down, KEYS.enter);
  expect(await first).toEqual({ value: "cherry", key: "enter" });
  const second = dialogs.pick({ title: "Fruit", choices: fruit });
  send(KEYS.esc);
  expect(await second).toBeUndefined();
});

test.each(["", "/"])("typing filters by label, detail and id, but not by prefix (after %j)", async (start) => {
  const { dialogs, send } = dialogsInTerminal();
  const rows = [
    { value: 1, label: "Fix", prefix: "parser ", id: "ab12" },
    { value: 2, label: "Fix", detail: "the Parser", id: "ab13" },
  ];
  const picked = dialogs.pick({ title: "Rows", choices: rows });
  send(`${start}parser FIX ab1`, KEYS.enter);
  expect((await picked)?.value).toBe(2);
});

test("with keys, letters act, also on what a filter found", async () => {
  const { dialogs, send, shows } = dialogsInTerminal();
  const picked = dialogs.pick({ title: "Fruit", choices: fruit, keys });
  await shows("r rename · d d delete · / filter");
  send("/rr", KEYS.esc, "r");
  expect(await picked).toEqual({ value: "cherry", key: "r" });
});

test("a key that must be pressed twice counts only twice in a row", async () => {
  const { dialogs, send, shows } = dialogsInTerminal();
  const picked = dialogs.pick({ title: "Fruit", choices: fruit, keys });
  send("d", KEYS.down, pasted("dd"), "d");
  await shows("Press d again to delete");
  send("d");
  expect(await picked).toEqual({ value: "banana", key: "d" });
});

test("an empty list takes its keys, but not Enter", async () => {
  const { dialogs, send, shows } = dialogsInTerminal();
  const picked = dialogs.pick({ title: "Fruit", choices: [], keys, empty: "No fruit" });
  await shows("No fruit");
  send(KEYS.enter, "r");
  expect(await picked).toEqual({ value: undefined, key: "r" });
});

test("a fold opens and closes, and the filter looks inside it", async () => {
  const { dialogs, send, shows, lacks } = dialogsInTerminal();
  const picked = dialogs.pick({ title: "Tree", choices: [{ value: "all", label: "3 fruits", folded: fruit }] });
  send(KEYS.right, KEYS.down);
  await shows("  apple\n› banana\n  cherry");
  send(KEYS.left);
  await shows("› ▸ 3 fruits");
  await lacks("apple");
  send("cher", KEYS.enter);
  expect((await picked)?.value).toBe("cherry");
});

test("Enter waits for the picker's own filter to answer the last query", async () => {
  const { dialogs, send, shows } = dialogsInTerminal();
  const slow = gate();
  const filter = async (query: string) => slow.until.then(() => choices(`found ${query}`));
  const picked = dialogs.pick({ title: "Search", choices: fruit, filter });
  send("a");
  await shows("searching");
  send("b", KEYS.enter);
  await shows("/ ab");
  slow.open();
  expect((await picked)?.value).toBe("found ab");
});

test("a filter that fails says why", async () => {
  const { dialogs, send, shows } = dialogsInTerminal();
  void dialogs.pick({ title: "Search", choices: fruit, filter: () => Promise.reject(new Error("Bad pattern")) });
  send("(");
  await shows("Bad pattern");
});

test("of 20,000 choices, only those in view are looked at", async () => {
  const { dialogs, send, shows } = dialogsInTerminal();
  const read = new Set<number>();
  const many = Array.from({ length: 20_000 }, (_, value) => ({
    value,
    get label() {
      read.add(value);
      return `row ${value}`;
    },
  }));
  void dialogs.pick({ title: "Many", choices: many, selected: 10_000 });
  await shows("› row 10000");
  send(KEYS.end);
  await shows("› row 19999");
  expect(read.size).toBeLessThanOrEqual(40);
});

test("highlights are marked, and a label's escape codes are shown as text", async () => {
  const { dialogs, shows, state } = dialogsInTerminal();
  void dialogs.pick({ title: "Hits", choices: [{ value: 1, label: "a Needle\x1b[2J\nb", highlights: ["needle"] }] });
  await shows("› a Needle␛[2J b");
  expect(state.written).toContain("\x1b[4mNeedle\x1b[24m");
});

test("Home and End work as tmux sends them", async () => {
  const { dialogs, send, shows } = dialogsInTerminal();
  const picked = dialogs.pick({ title: "Fruit", choices: fruit, selected: 1 });
  send("\x1b[4~");
  await shows("› cherry");
  send("\x1b[1~", KEYS.enter);
  expect((await picked)?.value).toBe("apple");
});
