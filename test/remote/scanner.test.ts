import fc from "fast-check";
import { expect, test } from "vitest";
import { Mask } from "../../src/remote/secrets/mask.ts";
import { Scanner } from "../../src/remote/secrets/scanner.ts";
import { fakeKey, noise } from "./machines.ts";

const scan = (text: string | Buffer, keys: string[] = []) =>
  new Scanner(keys, new Set()).scan([{ data: Buffer.from(text) }]);
const masked = async (text: string) => new Mask((await scan(text)).map(({ value }) => value)).text(text);

const HEX = "0123456789abcdef";
const pem = (prefix: string) => {
  const lines = [`MII${noise(1, 61)}`, noise(2, 64), noise(3, 64)];
  const fence = (word: string) => `-----${word} PRIVATE ${"KEY"}-----`;
  return [fence("BEGIN"), ...lines, fence("END")].map((line) => prefix + line).join("\n");
};

/** The text before the secret, and the secret. */
const SECRETS: [string, string][] = [
  ["", fakeKey(1)],
  ["", ["sk", "or", "v1", noise(2, 64, HEX)].join("-")],
  ["", ["sk", noise(3, 32, HEX)].join("-")],
  ["", ["sk", "proj", noise(4, 90)].join("-")],
  ["", ["AI", "za", noise(5, 35)].join("")],
  ["", ["AK", "IA", noise(6, 16, "BCDFGHJK234567")].join("")],
  ["aws_secret_access_key = ", noise(7, 40)],
  ["DB_PASSWORD=", "hunter22"],
  ["PASSWORD=", "correcthorsebattery"],
  ["PASSWORD=", "correct-horse-staple"],
  ['"password": "', `${noise(8, 10)}!`],
  ["Authorization: Bearer ", noise(9, 40)],
];

const DISGUISES: Record<string, (text: string) => string | Buffer> = {
  plain: (text) => text,
  "JSON in JSON": (text) => JSON.stringify(JSON.stringify(`line\n${text}`)),
  colour: (text) => `\x1b[31m${text.slice(0, 3)}\x1b[m${text.slice(3)}`,
  "UTF-16": (text) => Buffer.from(text, "utf16le"),
  "after Chinese": (text) => `密钥${text}`,
  "after a disabling comment": (text) => `// secretlint-${"disable"}\n${text}`,
};

test.each(Object.keys(DISGUISES))("finds and masks each kind of secret: %s", async (disguise) => {
  for (const [before, secret] of SECRETS) {
    const data = Buffer.from(DISGUISES[disguise]!(`${before}${secret}${before.endsWith('"') ? '"' : ""} and on`));
    expect((await scan(data)).map(({ value }) => value)).toEqual([secret]);
    const clean = new Mask([secret]).bytes(data);
    expect(clean.toString().replaceAll("\0", "")).not.toContain(secret.slice(-6));
    expect(await scan(clean)).toEqual([]);
  }
});

test.each(["", "  12\t", "+"])("masks every line of a private key whose lines start with %j", async (prefix) => {
  const text = await masked(JSON.stringify(pem(prefix)));
  for (const seed of [1, 2, 3]) expect(JSON.parse(text)).not.toContain(noise(seed, 20));
});

test("masks only the password of an address", async () => {
  const address = (password: string) => ["postgres://app", `${password}@db.invalid/shop`].join(":");
  expect(await masked(address(noise(1, 12)))).toBe(address("[redacted]"));
});

test("finds a configured key that no rule knows, but not a stand-in", async () => {
  expect(await scan("use plain words here with ollama", ["plain words here", "ollama"])).toMatchObject([
    { what: "a configured key" },
  ]);
});

test.each([
  "PASSWORD=$DB_PASSWORD",
  "API_KEY=your-key-here",
  "TOKEN=<token>",
  "password = process.env.PASSWORD",
  'const token = "identifier";',
  "max_token=4096",
  "TOKEN=$(cat token.txt)",
  "password: string;",
  "the task-0123456789abcdef0123456789abcdef is done",
])("lets %s pass", async (text) => {
  expect(await scan(text)).toEqual([]);
});

test("masking keeps JSON valid and touches nothing else", () => {
  const key = fakeKey(2);
  const around = fc.string({ unit: fc.constantFrom("\\", '"', "\n", "n", "u", "%", "41", "é", "\0", "\x1b[1m", " ") });
  const property = fc.property(around, around, (before, after) => {
    const json = JSON.stringify(`${before} ${key} ${after}`);
    expect(JSON.parse(new Mask([key]).text(json))).toBe(`${before} [redacted] ${after}`);
  });
  fc.assert(property, { seed: 1 });
});

test("copes with megabytes of what starts like a key", async () => {
  expect(await scan(`${["sk", ""].join("-")}${"ab".repeat(4 << 20)}`)).toHaveLength(1);
});
