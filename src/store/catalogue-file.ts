// The catalogue on disk: a column for each fact, which parses several times quicker than an object for each session.
import { crc32 } from "node:zlib";
import type { CatalogueEntry } from "./catalogue.ts";
import type { Totals } from "./session-facts.ts";

const VERSION = 3;

export interface Cached extends CatalogueEntry {
  /** The repository's name in the folder of sessions. */
  key: string;
  /** Folders under `refs`. Git changes every ref, HEAD and config by a rename, which alters its folder's time. */
  folders: string[];
}

export interface Contents {
  /** The time of the folder of sessions when it held just these; 0 if unknown. */
  listed: number;
  sessions: Cached[];
  /** By id. Only a listing needs them, so they are parsed when asked for. */
  totals(): Map<string, Totals>;
}

/** What many sessions have in common is written once. */
type Shared = Pick<Cached, "workspace" | "marks" | "background" | "branch" | "folders">;
type Columns = [
  listed: number,
  shared: Shared[],
  uses: number[],
  keys: string[],
  names: string[],
  tips: string[],
  updated: number[],
  stamps: number[][],
];

export function idOf(key: string): string {
  return key.endsWith(".git") ? key.slice(0, -4) : key;
}

/** In ASCII, which is the quickest to read back. Sessions with a problem are read anew each time, so are left out. */
export function encodeCatalogue({ listed, sessions: all, totals }: Contents): string {
  const sessions = all.filter(({ problem }) => !problem);
  const numbers = new Map<string, number>();
  const uses = sessions.map(({ workspace, marks, background, branch, folders }) => {
    const shared = JSON.stringify({ workspace, marks, background, branch, folders } satisfies Shared);
    return numbers.get(shared) ?? numbers.set(shared, numbers.size).size - 1;
  });
  const columns: Columns = [
    sessions.length === all.length ? listed : 0,
    Array.from(numbers.keys(), (shared) => JSON.parse(shared)),
    uses,
    sessions.map(({ key }) => key),
    sessions.map(({ name }) => name),
    sessions.map(({ head, tips }) => [head, ...tips].join(" ")),
    sessions.map(({ updatedAt }) => updatedAt),
    sessions.map(({ stamp }) => stamp),
  ];
  const known = totals();
  const counted = sessions.flatMap(({ id }) => (known.has(id) ? [[id, known.get(id)]] : []));
  const body = `${JSON.stringify(columns)},\n${JSON.stringify(counted)}]`.replace(
    /[^\0-\x7f]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  return heading(body) + body;
}

/** A file that is missing, torn or of another version is empty. */
export function decodeCatalogue(file: Buffer | undefined, folder: string): Contents {
  const start = (file?.indexOf("\n") ?? -1) + 1;
  if (!file || file.toString("latin1", 0, start) !== heading(file.subarray(start))) {
    return { listed: 0, sessions: [], totals: () => new Map() };
  }
  const end = file.indexOf("\n", start);
  const columns: Columns = JSON.parse(file.toString("latin1", start, end - 1));
  const [listed, shared, uses, keys, names, allTips, updated, stamps] = columns;
  const sessions = keys.map((key, at): Cached => {
    const { workspace, marks, background, branch, folders } = shared[uses[at] as number] as Shared;
    const joined = allTips[at] as string;
    const tips = joined.includes(" ") ? joined.split(" ") : [];
    return {
      id: idOf(key),
      key,
      path: `${folder}/${key}`,
      workspace,
      marks,
      background,
      name: names[at] as string,
      branch,
      head: tips.shift() ?? joined,
      tips,
      updatedAt: updated[at] as number,
      folders,
      stamp: stamps[at] as number[],
      totals: undefined,
    };
  });
  return { listed, sessions, totals: () => new Map(JSON.parse(file.toString("latin1", end + 1, file.length - 1))) };
}

/** The file is not synced, so it carries a checksum. */
function heading(body: Buffer | string): string {
  return `[{"version":${VERSION},"crc":${crc32(body)}},\n`;
}
