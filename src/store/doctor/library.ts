// What doctor asks of isomorphic-git: a reading of the objects that shares no code with ours, and indexes for packs.
import { indexPack, type PromiseFsClient, readObject } from "isomorphic-git";
import type { Repository } from "../git/repository.ts";

const CALLS = ["readFile", "writeFile", "mkdir", "rmdir", "unlink", "stat", "lstat", "readdir", "readlink", "symlink"];

/** The first of these objects that isomorphic-git cannot read, and why. */
export async function secondOpinion({ disk, path }: Repository, oids: Iterable<string>): Promise<string | undefined> {
  const fs = fileSystem({
    readFile: (file: string) => disk.read(file),
    readdir: (folder: string) => disk.list(folder),
    stat: (file: string) => disk.stat(file),
  });
  const cache = {};
  for (const oid of oids) {
    try {
      await readObject({ fs, gitdir: path, oid, format: "content", cache });
    } catch (error) {
      return `${oid}: ${(error as Error).message.split("\n")[0]}`;
    }
  }
  return undefined;
}

/** An index for a pack, or for as much of a cut one as can be followed. */
export async function indexFor(pack: Buffer): Promise<Buffer | undefined> {
  let index: Buffer | undefined;
  const fs = fileSystem({
    readFile: (file: string) => (file === "/only.pack" ? pack : undefined),
    writeFile: (_: string, data: Uint8Array) => (index = Buffer.from(data)),
  });
  await indexPack({ fs, dir: "/", gitdir: "/", filepath: "only.pack" }).catch(() => {});
  return index;
}

/** A call that is absent, or gives nothing, finds no file. */
function fileSystem(calls: Record<string, (path: string, data: Uint8Array) => unknown>): PromiseFsClient {
  const call = (name: string) => async (path: string | undefined, data: Uint8Array) => {
    const result = path && calls[name]?.(path, data);
    if (!result) throw Object.assign(new Error(`There is no ${path}`), { code: "ENOENT" });
    return result;
  };
  return { promises: Object.fromEntries(CALLS.map((name) => [name, call(name)])) } as unknown as PromiseFsClient;
}
