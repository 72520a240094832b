import { CoppiceError, hasCode } from "../../core/errors.ts";
import type { FileContent } from "../../core/files.ts";
import type { Entry } from "../../core/message.ts";
import type { StoredChange } from "../../store/history.ts";
import type { Session } from "../../store/session.ts";
import type { Store } from "../../store/store.ts";
import { changesAmong } from "../../store/stretches.ts";
import { unifiedDiff } from "../../workspace/index.ts";
import type { App } from "../app.ts";
import { agentChanges, notCapturedIn } from "../files/file-history.ts";
import { type RunSummary, summariseRun } from "./run-summary.ts";

/** A conversation to compare: a session's, up to a commit. */
export interface Run {
  label: string;
  session: Session;
  commit: string;
}

export interface ComparedRun extends RunSummary {
  label: string;
  session: string;
  name: string;
  commit: string;
  /** Null where tools ran in another program, which did not record their changes. */
  filesModified: number | null;
  /** Those that are known, sorted. */
  files: string[];
  /** Those that no other run modified. */
  onlyFiles: string[];
  /** Changes that are missing from `files`, each as `path: reason`. */
  notCaptured: string[];
}

export interface Comparison {
  runs: ComparedRun[];
  /** Modified by every run. */
  commonFiles: string[];
  /** From the first run's resulting files to those of each other run. */
  patches?: { from: string; to: string; patch: string }[];
  /** For each prompt in order, what each run was asked and last answered; null where it has no such prompt. */
  turns?: ({ prompt: string; answer: string } | null)[][];
}

/** Every number is folded from the commits. */
export function compareRuns(store: Store, runs: Run[], include: { patch?: boolean; turns?: boolean } = {}): Comparison {
  const sides = runs.map((run) => {
    const { history } = run.session;
    const digest = store.catalogue.stretches.line(history, run.commit);
    const changing = changesAmong(history, digest.landmarks);
    const changes = agentChanges(history, changing);
    return { ...run, digest, changing, changes, files: new Set(changes.map(({ path }) => path)) };
  });
  const modifiedBy = (path: string): number => sides.filter(({ files }) => files.has(path)).length;
  const [first, ...others] = sides;
  const turns = include.turns
    ? sides.map(({ session, commit }) => answersIn(session.history.conversation(commit)))
    : [];
  return {
    runs: sides.map(({ label, session, commit, digest, changing, files }) => ({
      label,
      session: session.id,
      name: session.name(),
      commit,
      ...summariseRun(store, session.history, commit, digest),
      filesModified: digest.figures.importedResults ? null : files.size,
      files: [...files],
      onlyFiles: [...files].filter((path) => modifiedBy(path) === 1),
      notCaptured: notCapturedIn(changing),
    })),
    commonFiles: [...(first?.files ?? [])].filter((path) => modifiedBy(path) === sides.length),
    patches:
      include.patch && first
        ? others.map((other) => ({ from: first.label, to: other.label, patch: patchBetween(first, other) }))
        : undefined,
    turns: include.turns
      ? Array.from({ length: Math.max(...turns.map(({ length }) => length)) }, (_, at) =>
          turns.map((own) => own[at] ?? null),
        )
      : undefined,
  };
}

type Changed = Run & { changes: StoredChange[] };

/** A file that one run left alone is there as the other found it. */
function patchBetween(a: Changed, b: Changed): string {
  const result = (own: Changed, other: Changed): Map<string, FileContent | null> =>
    new Map([
      ...other.changes.toReversed().map(({ path, before }) => [path, before] as const),
      ...own.changes.map(({ path }) => [path, own.session.history.file(own.commit, path)] as const),
    ]);
  const [from, to] = [result(a, b), result(b, a)];
  return [...from.keys()]
    .sort()
    .map((path) => unifiedDiff({ path, before: from.get(path) ?? null, after: to.get(path) ?? null }))
    .join("");
}

function answersIn(conversation: Entry[]): { prompt: string; answer: string }[] {
  const turns: { prompt: string; answer: string }[] = [];
  for (const { message } of conversation) {
    const turn = turns.at(-1);
    if (message.kind === "user") turns.push({ prompt: message.text, answer: "" });
    else if (turn && message.kind === "assistant") turn.answer = message.text || message.error || turn.answer;
  }
  return turns;
}

/** A branch or tag of the current session, a session, a revision of the current session, or `SESSION:REV`. */
export function findRun(store: Store, current: Session | undefined, label: string): Run {
  const of = (session: Session | undefined, revision: string): Run | undefined =>
    session && { label, session, commit: session.resolve(revision) };
  const colon = label.lastIndexOf(":");
  const readings = [
    () => (current?.branches().has(label) || current?.tags().has(label) ? of(current, label) : undefined),
    () => of(store.open(store.find(label)), "HEAD"),
    () => of(current, label),
    () => (colon > 0 ? of(store.open(store.find(label.slice(0, colon))), label.slice(colon + 1)) : undefined),
  ];
  for (const read of readings) {
    try {
      const run = read();
      if (run) return run;
    } catch (error) {
      if (!hasCode(error, "not-found")) throw error;
    }
  }
  throw new CoppiceError("not-found", `There is no session or branch ${JSON.stringify(label)}`, {
    hint: "`sessions --all` and `branch` list them; SESSION:BRANCH names a branch of another session.",
  });
}

/**
 * An original as it was when it was replayed, then the replay: `session` if it is one, else its newest, else with no
 * session the workspace's newest. Replays that were started together all come.
 */
export function replayAndOriginal({ store, workspace }: App, session: Session | undefined): Run[] {
  const replays = store
    .list(session?.workspace ?? workspace)
    .flatMap(({ id, lineage }) => (lineage?.relation === "replay" ? [{ id, lineage }] : []));
  const itself = replays.filter(({ id }) => id === session?.id);
  const candidates = (
    itself.length > 0 ? itself : replays.filter(({ lineage }) => !session || lineage.session === session.id)
  )
    .map(({ id, lineage }) => {
      const replay = store.open(id);
      return {
        replay,
        lineage,
        began: store.catalogue.stretches.line(replay.history, replay.head).landmarks[0]?.time ?? 0,
      };
    })
    .sort((a, b) => b.began - a.began || a.replay.name().localeCompare(b.replay.name()));
  const [newest] = candidates;
  if (!newest) {
    throw new CoppiceError("not-found", "There is no replay to compare", {
      hint: "Run `replay` first, or name two sessions or branches.",
    });
  }
  if (!store.has(newest.lineage.session)) {
    throw new CoppiceError("not-found", `The original of the replay ${newest.replay.id} is not on this machine`, {
      hint: `Pull ${newest.lineage.session}, or name two sessions.`,
    });
  }
  const original = store.open(newest.lineage.session);
  const { commit: replayed } = newest.lineage;
  const commit = replayed && original.history.contains(original.tips(), replayed) ? replayed : original.head;
  const together = candidates.filter(({ began, lineage }) => began === newest.began && lineage.session === original.id);
  return [
    { label: original.id, session: original, commit },
    ...together.map(({ replay }) => ({ label: replay.id, session: replay, commit: replay.head })),
  ];
}
