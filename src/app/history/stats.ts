import type { Entry } from "../../core/message.ts";
import { CACHED, COST, INPUT, KEY, Ledger, MODEL, OUTPUT, ROW, TIME } from "../../store/ledger.ts";
import { Pace } from "../../store/pace.ts";
import { Problems } from "../../store/problems.ts";
import { localDay } from "./dates.ts";
import { progressOf, type Reader, warnOfProblems } from "./reading.ts";

/** Each figure sums the requests that reported it, and is absent if none did. */
export interface Spending {
  requests: number;
  input?: number;
  cached?: number;
  output?: number;
  cost?: number;
  /** How many of the requests lack a count of tokens, and a cost. */
  withoutTokens: number;
  withoutCost: number;
}

export interface Stats {
  total: Spending;
  /** Oldest first. */
  days: ({ day: string } & Spending)[];
  /** Dearest first. */
  models: ({ model?: string } & Spending)[];
  workspaces: ({ workspace: string } & Spending)[];
}

/** What the requests on all branches used. One that several sessions share counts once, in the least recent. */
export async function gatherStats(
  reader: Reader,
  { workspace, since = -Infinity }: { workspace?: string; since?: number },
): Promise<Stats> {
  const ledger = new Ledger(reader.app.store);
  const sessions = await requestsOf(reader, ledger, workspace, since);
  const total = nothingSpent();
  const days = new Map<string, Spending>();
  const models = new Map<string | undefined, Spending>();
  const workspaces = new Map<string, Spending>();
  const counted = new KeySet(sessions.reduce((sum, { rows }) => sum + rows.length / ROW, 0));
  let day = { name: "", start: 0, end: 0 };
  for (const { workspace, rows } of sessions) {
    // Neighbouring rows mostly have the same day and model, and are summed together.
    for (let at = 0; at < rows.length; ) {
      const time = rows[at + TIME] as number;
      if (time < day.start || time >= day.end) day = dayAround(time);
      const model = ledger.models[rows[at + MODEL] as number] ?? undefined;
      const spent = nothingSpent();
      at = sumRun(rows, at, { start: day.start, end: day.end, since }, counted, spent);
      if (spent.requests === 0) continue;
      add(total, spent);
      add(groupOf(days, day.name), spent);
      add(groupOf(models, model), spent);
      add(groupOf(workspaces, workspace), spent);
    }
  }
  return {
    total,
    days: Array.from(days, ([day, spent]) => ({ day, ...spent })).sort((a, b) => (a.day < b.day ? -1 : 1)),
    models: Array.from(models, ([model, spent]) => ({ model, ...spent })).sort(dearestFirst),
    workspaces: Array.from(workspaces, ([workspace, spent]) => ({ workspace, ...spent })).sort(dearestFirst),
  };
}

/** Least recent first. What has been read by the time it is cancelled is kept. */
async function requestsOf(
  { app: { store }, ui, signal }: Reader,
  ledger: Ledger,
  workspace: string | undefined,
  since: number,
): Promise<{ workspace: string; rows: Float64Array }[]> {
  const sessions = [];
  const problems = new Problems();
  const pace = new Pace(signal);
  const entries = store.catalogue.entries({ workspace }).filter((entry) => entry.updatedAt >= since);
  try {
    for (const { id, head, tips, workspace, problem } of entries.reverse()) {
      if (problem) problems.add(id, problem.message);
      const read = (): Entry[] => {
        progressOf(ui, "Reading")(sessions.length + 1, entries.length);
        return store.open(id).history.graph([head, ...tips]);
      };
      const rows = problem ? undefined : problems.attempt(id, () => ledger.rows(id, head, tips, read));
      if (rows) sessions.push({ workspace, rows });
      if (pace.due) await pace.pause();
    }
  } finally {
    ledger.save();
  }
  warnOfProblems(ui, problems.list());
  return sessions;
}

/** Adds the rows from `from` on that have its model and lie in the day, and returns where they end. */
function sumRun(
  rows: Float64Array,
  from: number,
  { start, end, since }: { start: number; end: number; since: number },
  counted: KeySet,
  spent: Spending,
): number {
  let at = from;
  for (; at < rows.length; at += ROW) {
    const time = rows[at + TIME] as number;
    if (at > from && (time < start || time >= end || rows[at + MODEL] !== rows[from + MODEL])) break;
    if (time < since || !counted.add(rows[at + KEY] as number)) continue;
    const input = rows[at + INPUT] as number;
    const cached = rows[at + CACHED] as number;
    const output = rows[at + OUTPUT] as number;
    const cost = rows[at + COST] as number;
    spent.requests++;
    if (!Number.isNaN(input)) spent.input = (spent.input ?? 0) + input;
    if (!Number.isNaN(cached)) spent.cached = (spent.cached ?? 0) + cached;
    if (!Number.isNaN(output)) spent.output = (spent.output ?? 0) + output;
    if (Number.isNaN(input + output)) spent.withoutTokens++;
    if (Number.isNaN(cost)) spent.withoutCost++;
    else spent.cost = (spent.cost ?? 0) + cost;
  }
  return at;
}

/** For a million keys, a `Set` would take longer than all the rest. */
class KeySet {
  readonly #slots: Float64Array;

  constructor(most: number) {
    this.#slots = new Float64Array(2 ** Math.ceil(Math.log2(most * 1.25 + 2)));
  }

  /** False if it was there already. */
  add(key: number): boolean {
    const slots = this.#slots;
    const mask = slots.length - 1;
    let at = ((key / 2 ** 21) ^ key) & mask;
    for (; slots[at] !== 0; at = (at + 1) & mask) if (slots[at] === key) return false;
    slots[at] = key;
    return true;
  }
}

function dayAround(time: number): { name: string; start: number; end: number } {
  return {
    name: localDay(time),
    start: new Date(time).setHours(0, 0, 0, 0),
    end: new Date(time).setHours(24, 0, 0, 0),
  };
}

function nothingSpent(): Spending {
  return { requests: 0, withoutTokens: 0, withoutCost: 0 };
}

function groupOf<K>(groups: Map<K, Spending>, key: K): Spending {
  const group = groups.get(key) ?? nothingSpent();
  groups.set(key, group);
  return group;
}

function add(sum: Spending, more: Spending): void {
  sum.requests += more.requests;
  sum.withoutTokens += more.withoutTokens;
  sum.withoutCost += more.withoutCost;
  if (more.input !== undefined) sum.input = (sum.input ?? 0) + more.input;
  if (more.cached !== undefined) sum.cached = (sum.cached ?? 0) + more.cached;
  if (more.output !== undefined) sum.output = (sum.output ?? 0) + more.output;
  if (more.cost !== undefined) sum.cost = (sum.cost ?? 0) + more.cost;
}

function dearestFirst(a: Spending, b: Spending): number {
  return (b.cost ?? 0) - (a.cost ?? 0) || (b.input ?? 0) - (a.input ?? 0);
}
