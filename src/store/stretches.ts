// A long history in brief. About one commit in 256 is a waypoint, by its id alone, so that every branch, fork and
// deleted copy has the same ones. What lies between two of them never changes: it is read once and then cached.
import type { Entry, Kind } from "../core/message.ts";
import { bestEffort, type Disk } from "./disk.ts";
import { addFigures, addMessage, type Figures } from "./figures.ts";
import { parentsFirst } from "./git/difference.ts";
import type { History } from "./history.ts";

/** A shorter history is quick to read, and is not worth files. */
const WORTH_SAVING = 1000;
const ORDINARY = new Set<Kind>(["assistant", "tool", "event"]);

/** In a message's `source`, before the commit that it is a copy of. */
export const COPY_OF = "cherry-pick:";

/** A commit that may be looked for: any but a plain reply, tool result or event. It holds no text. */
export interface Landmark {
  commit: string;
  kind: Kind;
  time: number;
  /** Its parents after the first. */
  merged?: string[];
  /** Its tree is not its parent's, or it tells of changes that were not captured. */
  changes?: true;
  subtask?: string;
  copyOf?: string;
}

/** A run of commits along first parents. */
interface Stretch {
  /** The parent of its oldest commit. */
  next?: string;
  length: number;
  figures: Figures;
  /** Of the replies, in the order of their first use. */
  models: string[];
  /** Newest first. The stretch's own newest commit is always one. */
  landmarks: Landmark[];
}

/** What a history comes to. Landmarks come after their `parents`, which are the nearest landmarks before them. */
export interface Digest {
  figures: Figures;
  models: string[];
  landmarks: (Landmark & { parents: string[] })[];
}

type Reader = Pick<History, "entry">;

export function isWaypoint(commit: string): boolean {
  return commit.startsWith("00");
}

export class Stretches {
  readonly #disk: Disk;
  readonly #folder: string;

  constructor(disk: Disk, cacheFolder: string) {
    this.#disk = disk;
    this.#folder = `${cacheFolder}/stretches-1`;
  }

  /** Of the conversation from the root up to `commit`. */
  line(history: Reader, commit: string): Digest {
    const stretches: Stretch[] = [];
    const unsaved = new Map<string, Stretch>();
    for (let next: string | undefined = commit; next; next = stretches.at(-1)?.next) {
      stretches.push(this.#from(history, next, unsaved));
    }
    this.#save(stretches, unsaved);
    stretches.reverse();
    return { ...sumOf(stretches), landmarks: stretches.flatMap((stretch) => linked(stretch).reverse()) };
  }

  /** Of all that the tips lead to, each commit counted once. The tips are landmarks, in the order of `History.graph`. */
  graph(history: Reader, tips: string[]): Digest {
    const found = new Map<string, Stretch>();
    const unsaved = new Map<string, Stretch>();
    // Each commit is read as a parent just before it is read as itself.
    let last: Entry | undefined;
    const entry = (commit: string): Entry => (last = last?.commit === commit ? last : history.entry(commit));
    const single = (commit: string): Stretch => readStretch({ entry }, commit, () => true);
    const endingAt = new Map<string | undefined, number>();
    // A set visits what is added while it is iterated.
    const starts = new Set(tips);
    for (const start of starts) {
      const stretch = isWaypoint(start) ? this.#from(history, start, unsaved) : single(start);
      found.set(start, stretch);
      endingAt.set(stretch.next, (endingAt.get(stretch.next) ?? 0) + 1);
      if (stretch.next) starts.add(stretch.next);
      for (const { merged = [] } of stretch.landmarks) for (const parent of merged) starts.add(parent);
    }
    // Lines that share a commit go on to the same waypoint, so only there are they told apart commit by commit.
    for (const [start, { next: end, length }] of [...found]) {
      if (length === 1 || endingAt.get(end) === 1) continue;
      found.delete(start);
      for (let next: string | undefined = start; next && !found.has(next); next = found.get(next)?.next) {
        found.set(next, single(next));
      }
    }
    const stretches = [...found.values()];
    this.#save(stretches, unsaved);
    const landmarks = new Map(stretches.flatMap(linked).map((landmark) => [landmark.commit, landmark]));
    const ordered = parentsFirst(tips, (commit) => landmarks.get(commit)?.parents.toReversed());
    return { ...sumOf(stretches), landmarks: ordered.flatMap((commit) => landmarks.get(commit) ?? []) };
  }

  forget(): void {
    this.#disk.removeTree(this.#folder);
  }

  /** From `start` back to the next waypoint. */
  #from(history: Reader, start: string, unsaved: Map<string, Stretch>): Stretch {
    if (!isWaypoint(start)) return readStretch(history, start, isWaypoint);
    const cached = this.#load(start);
    if (cached) return cached;
    const stretch = readStretch(history, start, isWaypoint);
    unsaved.set(start, stretch);
    return stretch;
  }

  #load(waypoint: string): Stretch | undefined {
    try {
      const stretch: Stretch = JSON.parse(String(this.#disk.read(`${this.#folder}/${waypoint}`)));
      return stretch.landmarks[0]?.commit === waypoint ? stretch : undefined;
    } catch {
      return undefined;
    }
  }

  #save(all: Stretch[], unsaved: Map<string, Stretch>): void {
    if (all.reduce((sum, { length }) => sum + length, 0) < WORTH_SAVING) return;
    bestEffort(() => {
      for (const [waypoint, stretch] of unsaved) {
        this.#disk.replaceCache(`${this.#folder}/${waypoint}`, JSON.stringify(stretch));
      }
    });
  }
}

/** The messages among these landmarks that changed files, or may have. */
export function changesAmong(history: Reader, landmarks: Landmark[]): Entry[] {
  return landmarks.flatMap(({ commit, changes }) => (changes ? history.entry(commit) : []));
}

/** The messages among these landmarks with which a session, a fork or a clone began. */
export function startsAmong(history: Reader, landmarks: Landmark[]): Entry[] {
  return landmarks.flatMap(({ commit, kind }) =>
    kind === "session" || kind === "origin" ? history.entry(commit) : [],
  );
}

function readStretch(history: Reader, start: string, stopsBefore: (commit: string) => boolean): Stretch {
  const stretch: Stretch = { length: 0, figures: {}, models: [], landmarks: [] };
  const models: string[] = [];
  for (let entry: Entry | undefined = history.entry(start); entry; ) {
    const { commit, parents, tree, message }: Entry = entry;
    const parent: Entry | undefined = parents[0] ? history.entry(parents[0]) : undefined;
    addMessage(stretch.figures, message);
    if (message.kind === "assistant" && message.model !== undefined) models.push(message.model);
    const merged = parents.length > 1 ? parents.slice(1) : undefined;
    const changes = tree !== parent?.tree || ("notCaptured" in message && !!message.notCaptured) || undefined;
    const subtask = message.kind === "tool" ? message.subtask : undefined;
    const copyOf = message.source?.startsWith(COPY_OF) ? message.source.slice(COPY_OF.length) : undefined;
    if (stretch.length++ === 0 || !ORDINARY.has(message.kind) || merged || changes || subtask || copyOf) {
      stretch.landmarks.push({ commit, kind: message.kind, time: message.time, merged, changes, subtask, copyOf });
    }
    stretch.next = parent?.commit;
    entry = parent && stopsBefore(parent.commit) ? undefined : parent;
  }
  return { ...stretch, models: [...new Set(models.reverse())] };
}

function sumOf(stretches: Stretch[]): Omit<Digest, "landmarks"> {
  return {
    figures: stretches.reduce((sum, { figures }) => addFigures(sum, figures), {}),
    models: [...new Set(stretches.flatMap(({ models }) => models))],
  };
}

function linked({ landmarks, next }: Stretch): Digest["landmarks"] {
  return landmarks.map((landmark, at) => {
    const parent = landmarks[at + 1]?.commit ?? next;
    return Object.assign(landmark, { parents: parent ? [parent, ...(landmark.merged ?? [])] : [] });
  });
}
