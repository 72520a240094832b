// Opens files, compressed files and archives for reading. Nothing here writes to them.
import { closeSync, createWriteStream, openSync, readSync, statSync } from "node:fs";
import { lstat, mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Entry } from "yauzl";
import { Pace } from "../store/pace.ts";
import { unreadable } from "./errors.ts";
import { filesUnder } from "./folders.ts";
import type { Input } from "./format.ts";
import { MAX_INNER_ARCHIVE_BYTES, MAX_RECORD_BYTES, mebibytes, overLimit } from "./limits.ts";

const CHUNK = 64 * 1024;
const ZIP = "504b0304";
const ZSTD = "28b52ffd";

export const SESSION_FILE: RegExp = /\.(json|jsonl|ndjson|zst|zip)$/i;

/** ChatGPT names a file `file-<id>-<its name>` or `file_<id>.dat`. */
function assetId(path: string): string | undefined {
  return /^file[-_][a-z0-9]+/i.exec(basename(path))?.[0];
}

function isAsset(path: string): boolean {
  return assetId(path) !== undefined;
}

/** OpenAI's privacy portal puts an archive for each product beside `Conversations__<id>-chatgpt-0001.zip`. */
export function isOtherProduct(path: string): boolean {
  return /^(?!Conversations)[a-z -]+__.*-\d{4}\.zip$/i.test(basename(path));
}

/** Reads at once: a trip to the thread pool takes longer than reading a chunk. */
async function* chunksOf(path: string, size = CHUNK): AsyncGenerator<Buffer> {
  const file = openSync(path, "r");
  try {
    for (const pace = new Pace(); ; ) {
      const buffer = Buffer.allocUnsafe(size);
      const length = readSync(file, buffer);
      if (length === 0) return;
      yield buffer.subarray(0, length);
      if (pace.due) await pace.pause();
    }
  } finally {
    closeSync(file);
  }
}

async function magicOf(path: string): Promise<string> {
  for await (const chunk of chunksOf(path, 4)) return chunk.toString("hex");
  return "";
}

async function* unzstd(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const { Decompress } = await import("fzstd");
  const output: Buffer[] = [];
  const decoder = new Decompress((data) => void (data.length > 0 && output.push(Buffer.from(data))));
  try {
    for await (const chunk of chunks) {
      decoder.push(chunk);
      yield* output.splice(0);
    }
    decoder.push(new Uint8Array(), true);
    yield* output;
  } catch (error) {
    throw unreadable("zstd data", error);
  }
}

async function plainInput(path: string, magic: string): Promise<Input> {
  let assets: Map<string | undefined, string> | undefined;
  return {
    name: path,
    path,
    modified: Math.round(statSync(path).mtimeMs),
    // Small steps bound what one step of decompression can grow to.
    open: () => (magic === ZSTD ? unzstd(chunksOf(path, 8192)) : chunksOf(path)),
    async asset(id) {
      assets ??= new Map((await filesUnder(dirname(path), { depth: 2 })).map((file) => [assetId(file), file]));
      const file = assets.get(id);
      // A link in an unpacked archive could name any file on this machine.
      const found = await lstat(file ?? "").catch(() => undefined);
      if (!file || !found?.isFile() || found.size > MAX_RECORD_BYTES) return undefined;
      return { name: basename(file), data: await readFile(file) };
    },
  };
}

export async function fileInput(path: string): Promise<Input> {
  return plainInput(path, await magicOf(path));
}

/** The file itself, or what may be sessions in it if it is a ZIP archive. */
export async function* inputsOf(path: string, name: string): AsyncGenerator<Input> {
  const magic = await magicOf(path);
  if (magic === ZIP) yield* archivedInputs(path, name);
  else yield { ...(await plainInput(path, magic)), name };
}

/** An archive is read from its end, so one inside another is first copied to a private file. */
async function* innerInputs(chunks: AsyncIterable<Buffer>, size: number, name: string): AsyncGenerator<Input> {
  if (size > MAX_INNER_ARCHIVE_BYTES) throw overLimit("An archive inside it", mebibytes(MAX_INNER_ARCHIVE_BYTES));
  const folder = await mkdtemp(join(tmpdir(), "coppice-import-"));
  try {
    await pipeline(chunks, createWriteStream(join(folder, "input")));
    yield* archivedInputs(join(folder, "input"), name, true);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function* archivedInputs(path: string, name: string, isInner = false): AsyncGenerator<Input> {
  const { default: yauzl } = await import("yauzl");
  const fail = (error: unknown): never => {
    throw unreadable("ZIP archive", error);
  };
  const zip = await yauzl.openPromise(path, { lazyEntries: true, autoClose: false }).catch(fail);
  async function* read(entry: Entry): AsyncGenerator<Buffer> {
    try {
      yield* await zip.openReadStreamPromise(entry);
    } catch (error) {
      fail(error);
    }
  }
  try {
    const entries: Entry[] = [];
    try {
      for await (const entry of zip.eachEntry()) entries.push(entry);
    } catch (error) {
      fail(error);
    }
    const assets = new Map(entries.map((entry) => [assetId(entry.fileName), entry]));
    const asset: Input["asset"] = async (id) => {
      const entry = assets.get(id);
      if (!entry || entry.uncompressedSize > MAX_RECORD_BYTES) return undefined;
      const chunks: Buffer[] = [];
      for await (const chunk of read(entry)) chunks.push(chunk);
      return { name: basename(entry.fileName), data: Buffer.concat(chunks) };
    };
    const archives: Entry[] = [];
    for (const entry of entries) {
      const inner = entry.fileName;
      if (!SESSION_FILE.test(inner) || isAsset(inner) || inner.startsWith("__MACOSX/")) continue;
      if (/\.zip$/i.test(inner)) {
        if (!isInner && !isOtherProduct(inner)) archives.push(entry);
        continue;
      }
      const open = (): AsyncIterable<Buffer> => (/\.zst$/i.test(inner) ? unzstd(read(entry)) : read(entry));
      yield { name: `${name}: ${inner}`, modified: entry.getLastModDate().getTime(), open, asset };
    }
    for (const entry of archives) yield* innerInputs(read(entry), entry.uncompressedSize, `${name}: ${entry.fileName}`);
  } finally {
    zip.close();
  }
}
