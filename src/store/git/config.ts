import type { Disk } from "../disk.ts";
import { reviseLocked } from "./lock.ts";

/** By `section.name` or `section.subsection.name`; section and name in lower case. `undefined` removes a key. */
export type ConfigValues = Record<string, string | undefined>;

const SECTION = /^\s*\[([\w.-]+)(?:\s+"((?:[^"\\]|\\.)*)")?\]/;
const VARIABLE = /^\s*([a-z][\w-]*)\s*=\s*(.*)$/is;
/** An escape, a quoted run, a comment or trailing space. */
const VALUE_PART = /(\\.)|"((?:[^"\\]|\\.)*)"|\s*[#;].*|\s+$/gs;
const ESCAPED: Record<string, string> = { n: "\n", t: "\t", b: "\b" };

interface Line {
  text: string;
  section: string;
  key?: string;
  value?: string;
}

/** A repository's `config`: what belongs to this machine. Lines that others wrote are kept as they are. */
export class RepositoryConfig {
  readonly #disk: Disk;
  readonly #path: string;

  constructor(disk: Disk, path: string) {
    this.#disk = disk;
    this.#path = path;
  }

  read(): ConfigValues {
    return Object.fromEntries(parse(this.#text()).flatMap(({ key, value }) => (key ? [[key, value]] : [])));
  }

  update(values: ConfigValues): void {
    reviseLocked(this.#disk, this.#path, () => editConfig(this.#text(), values));
  }

  #text(): string {
    return this.#disk.read(this.#path)?.toString() ?? "";
  }
}

export function editConfig(text: string, values: ConfigValues): string {
  const lines = parse(text).filter(({ key }) => key === undefined || !Object.hasOwn(values, key));
  for (const [key, value] of Object.entries(values)) {
    if (value === undefined) continue;
    const section = key.slice(0, key.lastIndexOf("."));
    if (!lines.some((line) => line.section === section)) {
      const [name, ...subsection] = section.split(".");
      lines.push({ section, text: `[${name}${subsection.length > 0 ? ` ${quote(subsection.join("."))}` : ""}]` });
    }
    const line = { section, text: `\t${key.slice(section.length + 1)} = ${quote(value)}` };
    lines.splice(lines.findLastIndex((other) => other.section === section) + 1, 0, line);
  }
  const isEmptySection = (line: Line, at: number): boolean =>
    SECTION.test(line.text) && lines[at + 1]?.section !== line.section;
  return lines.map((line, at) => (isEmptySection(line, at) ? "" : `${line.text}\n`)).join("");
}

function parse(text: string): Line[] {
  let section = "";
  return text
    .split("\n")
    .filter((line) => line.trim())
    .map((line) => {
      const [, heading, subsection] = SECTION.exec(line) ?? [];
      if (heading) section = heading.toLowerCase() + (subsection === undefined ? "" : `.${unescaped(subsection)}`);
      const [, name, raw = ""] = VARIABLE.exec(line) ?? [];
      if (!name) return { text: line, section };
      const value = unescaped(raw.replace(VALUE_PART, "$1$2"));
      return { text: line, section, key: `${section}.${name.toLowerCase()}`, value };
    });
}

function quote(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}

function unescaped(text: string): string {
  return text.replace(/\\(.)/gs, (_, char: string) => ESCAPED[char] ?? char);
}
