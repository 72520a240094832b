import { Batch, type Clock } from "../store/batch.ts";
import { decodeMessage } from "../store/format/decode.ts";
import type { ObjectReader } from "../store/git/object.ts";
import type { Objects } from "../store/git/objects.ts";
import type { Redactions } from "./redactions.ts";

/** What a published copy leaves out. */
export interface CopyMode {
  redact?: boolean;
  noFiles?: boolean;
}

/** What a remote knows of a session besides its refs. All of it is optional, since stock git can push one too. */
export interface SharedState {
  active?: string;
  /** The session whose subagent this is. */
  parent?: string;
  subtasks?: string[];
  /** For a session whose root has none, such as one begun before its project's first commit. */
  project?: string;
  copy?: CopyMode;
  redactions?: Redactions;
}

const TITLE = "State of a shared session\n";

/** Undefined if together they leave nothing out. */
export function joinModes(...modes: (CopyMode | undefined)[]): CopyMode | undefined {
  const redact = modes.some((mode) => mode?.redact) || undefined;
  const noFiles = modes.some((mode) => mode?.noFiles) || undefined;
  return redact || noFiles ? { redact, noFiles } : undefined;
}

export function sameState(a: SharedState, b: SharedState): boolean {
  return JSON.stringify(wellFormed(a)) === JSON.stringify(wellFormed(b));
}

export function readState(objects: ObjectReader, commit: string | undefined): SharedState {
  if (!commit) return {};
  const { text } = decodeMessage(objects, commit).message;
  try {
    return wellFormed(JSON.parse(text.slice(TITLE.length)));
  } catch {
    return {};
  }
}

export function writeState(objects: Objects, now: Clock, previous: string | undefined, state: SharedState): string {
  const batch = new Batch(now, objects);
  const text = TITLE + JSON.stringify(wellFormed(state));
  const commit = batch.add(previous ? [previous] : [], { kind: "event", event: "note", text });
  batch.objects.write(objects);
  return commit;
}

/** Only the known fields, in the known shapes and one order. Throws for some others. */
function wellFormed({ active, parent, project, subtasks = [], copy, redactions = {} }: SharedState): SharedState {
  const text = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);
  const texts = (values: string[]): string[] => [...new Set(values.filter(text))].sort();
  const places = Object.entries(redactions).sort(([a], [b]) => (a < b ? -1 : 1));
  return {
    active: text(active),
    parent: text(parent),
    project: text(project),
    subtasks: texts(subtasks),
    copy: joinModes(copy),
    redactions: Object.fromEntries(
      places.map(([place, { commits, at }]) => [place, { commits: texts(commits), at: Number(at) || 0 }]),
    ),
  };
}
