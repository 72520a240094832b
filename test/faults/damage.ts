import fs from "node:fs";
import { join } from "node:path";

export const loosePath = (repository: string, oid: string) =>
  join(repository, "objects", oid.slice(0, 2), oid.slice(2));

/** As a new file, so that a relative's hard link to the old one stays sound. */
export function rewrite(path: string, change: (data: Buffer) => Uint8Array | string) {
  const data = change(fs.readFileSync(path));
  fs.rmSync(path);
  fs.writeFileSync(path, data);
}

export const zero = (path: string) => rewrite(path, (data) => Buffer.alloc(data.length));
export const empty = (path: string) => rewrite(path, () => "");
export const cut = (path: string, share = 0.6) => rewrite(path, (data) => data.subarray(0, data.length * share));

/** Largest first. */
export function packsOf(repository: string) {
  const folder = join(repository, "objects/pack");
  const packs = fs.readdirSync(folder).filter((name) => name.endsWith(".pack"));
  return packs.map((name) => join(folder, name)).sort((a, b) => fs.statSync(b).size - fs.statSync(a).size);
}

/** Every file under a folder, with its content. */
export function contents(folder: string) {
  const names = fs.readdirSync(folder, { recursive: true, encoding: "utf8" });
  const files = names.filter((name) => fs.statSync(join(folder, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, fs.readFileSync(join(folder, name), "hex")]));
}
