import { CoppiceError } from "../../core/errors.ts";
import type { Disk } from "../disk.ts";
import { type Revision, reviseLocked } from "./lock.ts";
import { damaged, OID } from "./object.ts";

export const BRANCHES = "refs/heads/";
export const TAGS = "refs/tags/";

const FORBIDDEN = /[\0-\x20\x7f~^:?*[\\]|\.\.|@\{|\/\/|\/\.|\.lock(\/|$)|[./]$/;

/** The rules of `git check-ref-format`, which also keep a name inside the repository's folder. */
export function isValidRef(name: string): boolean {
  return name.startsWith("refs/") && !FORBIDDEN.test(name) && name !== `${BRANCHES}HEAD`;
}

export function encodePackedRefs(refs: Map<string, string>): string {
  return [...refs].map(([name, oid]) => `${oid} ${name}\n`).join("");
}

/** Loose files are read before `packed-refs`: `git pack-refs` writes the one before it removes the others. */
export class Refs {
  readonly #disk: Disk;
  readonly #root: string;

  constructor(disk: Disk, root: string) {
    this.#disk = disk;
    this.#root = root;
  }

  /** The ref that HEAD names, or a commit id when it is detached. */
  head(): string {
    const target = this.#text("HEAD")?.replace(/^ref: /, "") ?? "";
    if (OID.test(target) || isValidRef(target)) return target;
    throw damaged(`HEAD is unreadable in ${this.#root}`);
  }

  setHead(name: string): void {
    reviseLocked(this.#disk, `${this.#root}/HEAD`, () => `ref: ${name}\n`);
  }

  read(name: string): string | undefined {
    if (!isValidRef(name)) return undefined;
    const value = this.#text(name) ?? this.#packed().get(name);
    if (value === undefined || OID.test(value)) return value;
    throw damaged(`${name} is unreadable in ${this.#root}`);
  }

  /** By the name after `prefix`, sorted. An unreadable ref is left out; `names` has it. */
  list(prefix = "refs/"): Map<string, string> {
    const refs = [...this.#values(prefix)].filter(([, value]) => OID.test(value));
    return new Map(refs.map(([name, oid]) => [name.slice(prefix.length), oid]));
  }

  /** Like `list`, for where leaving one out would lose messages. */
  listWhole(prefix = "refs/"): Map<string, string> {
    const values = [...this.#values(prefix)];
    const [unreadable] = values.find(([, value]) => !OID.test(value)) ?? [];
    if (unreadable) throw damaged(`${unreadable} is unreadable in ${this.#root}`);
    return new Map(values.map(([name, oid]) => [name.slice(prefix.length), oid]));
  }

  names(prefix = "refs/"): string[] {
    return [...this.#values(prefix).keys()];
  }

  /** Every folder and every file under `refs`, lock files too, relative to the repository. */
  layout(folder = "refs"): { folders: string[]; files: string[] } {
    const layout = { folders: [folder], files: [] as string[] };
    for (const name of this.#disk.list(`${this.#root}/${folder}`).map((name) => `${folder}/${name}`)) {
      const inner = this.#disk.stat(`${this.#root}/${name}`)?.isDirectory()
        ? this.layout(name)
        : { folders: [], files: [name] };
      layout.folders.push(...inner.folders);
      layout.files.push(...inner.files);
    }
    return layout;
  }

  /** Creates, moves or deletes a ref, only if it still is `expected`. Durable on return. */
  update(name: string, expected: string | undefined, next: string | undefined): boolean {
    if (!isValidRef(name)) throw new CoppiceError("usage", `${JSON.stringify(name)} is not a valid ref name`);
    if (expected === undefined) this.#makeRoom(name);
    return reviseLocked(this.#disk, `${this.#root}/${name}`, () =>
      this.read(name) === expected ? this.#revision(name, next) : undefined,
    );
  }

  /** For repair: sets or deletes a ref whatever it holds, also if that is unreadable. */
  overwrite(name: string, next: string | undefined): void {
    reviseLocked(this.#disk, `${this.#root}/${name}`, () => this.#revision(name, next));
  }

  /** For repair: keeps only the lines that can be read. */
  rewritePacked(): void {
    reviseLocked(this.#disk, `${this.#root}/packed-refs`, () => encodePackedRefs(this.#packed()));
  }

  #revision(name: string, next: string | undefined): Revision {
    if (next !== undefined) return `${next}\n`;
    this.#unpack(name);
    return null;
  }

  /** A ref is a file, so `a` and `a/b` cannot both exist; nor can `a` and `A` on every machine that syncs them. */
  #makeRoom(name: string): void {
    const folded = `${name.toLowerCase()}/`;
    const clash = this.names().find((other) => {
      const otherFolded = `${other.toLowerCase()}/`;
      return other !== name && (folded.startsWith(otherFolded) || otherFolded.startsWith(folded));
    });
    if (clash)
      throw new CoppiceError("conflict", `${name} cannot exist beside ${clash}`, { hint: "Pick another name." });
    if (this.#disk.stat(`${this.#root}/${name}`)?.isDirectory()) {
      for (const folder of this.layout(name).folders.reverse()) this.#disk.removeIfEmpty(`${this.#root}/${folder}`);
    }
  }

  #unpack(name: string): void {
    reviseLocked(this.#disk, `${this.#root}/packed-refs`, () => {
      const packed = this.#packed();
      return packed.delete(name) ? encodePackedRefs(packed) : undefined;
    });
  }

  #values(prefix: string): Map<string, string> {
    const loose = this.layout(prefix.slice(0, prefix.lastIndexOf("/"))).files.flatMap((name): [string, string][] => {
      const value = this.#text(name);
      return value === undefined ? [] : [[name, value]];
    });
    const all = [...new Map([...this.#packed(), ...loose])];
    return new Map(
      all.filter(([name]) => name.startsWith(prefix) && isValidRef(name)).sort(([a], [b]) => (a < b ? -1 : 1)),
    );
  }

  #packed(): Map<string, string> {
    // A line without its end was cut, and may name another ref than it did.
    const lines = (this.#disk.read(`${this.#root}/packed-refs`)?.toString() ?? "").matchAll(
      /^([0-9a-f]{40}) (refs\/[^\0-\x20]+)\r?\n/gm,
    );
    return new Map(Array.from(lines, ([, oid = "", name = ""]) => [name, oid]));
  }

  #text(name: string): string | undefined {
    return this.#disk.read(`${this.#root}/${name}`)?.toString().trim();
  }
}
