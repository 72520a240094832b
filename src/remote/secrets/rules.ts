import { lintSource } from "@secretlint/core";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { MASK } from "./mask.ts";

/** Without `filter-comments`, by which scanned text could switch the scan off. */
const SECRETLINT = rules
  .filter(({ meta }) => !meta.id.endsWith("filter-comments"))
  .map((rule) => ({ id: rule.meta.id, rule }));

/** What secretlint misses. The secret is the last group that matched, or else the whole match. */
const KEYS: [string, RegExp][] = [
  [
    "an API key",
    /(?<![A-Za-z\d])sk-(?:or-v1-[\da-f]{32,500}|(?:proj|ant|svcacct|admin)-[\w-]{32,500}|[A-Za-z\d]{32,500})/g,
  ],
  ["a Google key", /(?<![A-Za-z\d+/])(?:AIza[\w-]{35}|GOCSPX-[\w-]{28})/g],
  ["an AWS key id", /(?<![A-Za-z\d+/])(?:AKIA|ASIA)[A-Z\d]{16}(?![A-Za-z\d])/g],
  ["an API key", /(?<![A-Za-z\d])(?:[sr]k_live_|xai-)[A-Za-z\d]{24,500}/g],
  // Also one that is cut short, or has line numbers or diff marks before its lines.
  [
    "a private key",
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----[^"]{0,120}?([A-Za-z\d+/]{40,80}(?:\r?\n[ \t\d|:>-]{0,12}[A-Za-z\d+/=]{4,80}(?![^\r\n"])){1,200})/g,
  ],
];

const NAME = "(?:PASSWORD|PASSWD|PASSPHRASE|_PASS|_PWD|SECRET|SECRET_KEY|ACCESS_KEY|API_?KEY|TOKEN)";
/** These are known only by what stands before them, so the value must also look like no word or piece of code. */
const ASSIGNED: [string, RegExp][] = [
  [
    "a password or token",
    new RegExp(`${NAME}=(?:"([^\\s"\\\\]{6,200})"|'([^\\s'"\\\\]{6,200})'|([^\\s"'\`\\\\]{6,200}))`, "g"),
  ],
  ["a password or token", new RegExp(`${NAME}["']? ?[:=] ?["']([^\\s"'\\\\]{8,200})["']`, "gi")],
  [
    "a password or token",
    new RegExp(`${NAME}(?:: | = |=)(?=[\\w+/!@#%^*~-]{0,200}\\d)([\\w+/!@#%^*~=-]{8,200})(?![^\\s"&])`, "gi"),
  ],
  ["a bearer token", /\bBearer (?=[\w.~+/-]{0,200}\d)([\w.~+/-]{24,4000})/g],
  ["a password in a URL", /:\/\/[^\s:/@"]{0,100}:([^\s/@"\\]{6,200})@[\w[]/g],
];

const STAND_IN = /example|placeholder|changeme|your[-_]|dummy|x{6}|\*{3}|\.{3}|\xe2\x80\xa6/i;
const CODE = /^[$<{[(%/~=]|^\.\.?\/|\$[{(]|^[\w.]+[([]|^[A-Za-z_]+(\.[A-Za-z_]+)+\W*$|^[A-Z]+(_[A-Z]+)+\W*$/;
const WORD = /^(?:[A-Z]?[a-z]{1,11}|[A-Z]{1,11}|\d{1,7}|[a-z_-]*(?:password|secret|token|key)[a-z_-]*)\W?$/;

/** The secrets in a plain view, each with what it is. */
export async function findSecrets(view: string): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  // A letter of another script right before a key must not hide it.
  const content = view.replace(/[\x80-\xff]/g, "\x7f");
  const { messages } = await lintSource({
    source: { content, filePath: "session.txt", contentType: "text" },
    options: { config: { rules: SECRETLINT }, noPhysicFilePath: true },
  });
  for (const { ruleId, data, range } of messages) {
    // Some rules report a range that starts at the key's name; the value that they quote is exact.
    const quoted = Object.values(data ?? {}).filter((value) => typeof value === "string");
    const longest = quoted.sort((a, b) => b.length - a.length)[0] ?? "";
    const at = longest.length >= 8 ? content.indexOf(longest, range[0]) : -1;
    const value = at < 0 ? view.slice(...range) : view.slice(at, at + longest.length);
    // Of an address, only the password is secret, and the rule for that is below.
    if (!/:\/\/[^/]*:.*@/.test(value)) found.set(value, `a secret (${ruleId.replace(/.*-rule-/, "")})`);
  }
  for (const rule of [...KEYS, ...ASSIGNED]) {
    for (const match of view.matchAll(rule[1])) {
      const value = match.findLast(Boolean) ?? "";
      const innocent = STAND_IN.test(value) || (ASSIGNED.includes(rule) && (CODE.test(value) || WORD.test(value)));
      if (!innocent && !found.has(value)) found.set(value, rule[0]);
    }
  }
  for (const value of found.keys()) if (value.includes(MASK)) found.delete(value);
  return found;
}
