import type { Message } from "../core/message.ts";
import { Pace } from "../store/pace.ts";
import { Problems } from "../store/problems.ts";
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

/** What the requests on all branches used. A commit that several sessions share counts once. */
export async function gatherStats(
  { app: { store }, ui, signal }: Reader,
  { workspace, since = -Infinity }: { workspace?: string; since?: number },
): Promise<Stats> {
  const total = nothingSpent();
  const days = new Map<string, Spending>();
  const models = new Map<string | undefined, Spending>();
  const workspaces = new Map<string, Spending>();
  const counted = new Set<string>();
  const problems = new Problems();
  const pace = new Pace(signal);
  const entries = store.catalogue.entries({ workspace }).filter((entry) => entry.updatedAt >= since);
  for (const [done, entry] of entries.reverse().entries()) {
    const messages = problems.attempt(entry.id, () => {
      const session = store.open(entry.id);
      return session.history.graph(session.tips());
    });
    for (const { commit, message } of messages ?? []) {
      const spent = message.time >= since && spentOn(message);
      // A copy: the id itself is a slice that would keep its commit's header in memory.
      const key = Buffer.from(commit, "hex").toString("latin1");
      if (!spent || counted.has(key)) continue;
      counted.add(key);
      add(total, spent);
      add(groupOf(days, localDay(message.time)), spent);
      add(groupOf(models, "model" in message ? message.model : undefined), spent);
      add(groupOf(workspaces, entry.workspace), spent);
    }
    progressOf(ui, "Reading")(done + 1, entries.length);
    if (pace.due) await pace.pause();
  }
  warnOfProblems(ui, problems.list());
  return {
    total,
    days: Array.from(days, ([day, spent]) => ({ day, ...spent })).sort((a, b) => (a.day < b.day ? -1 : 1)),
    models: Array.from(models, ([model, spent]) => ({ model, ...spent })).sort(dearestFirst),
    workspaces: Array.from(workspaces, ([workspace, spent]) => ({ workspace, ...spent })).sort(dearestFirst),
  };
}

/** Every reply took a request. A summary is known to have only if it says what it used. */
function spentOn(message: Message): Spending | undefined {
  if (message.kind !== "assistant" && message.kind !== "checkpoint" && message.kind !== "merge") return undefined;
  const { usage, cost } = message;
  if (message.kind !== "assistant" && !usage && cost === undefined) return undefined;
  const withoutTokens = Number(usage?.input === undefined || usage.output === undefined);
  return { requests: 1, ...usage, cost, withoutTokens, withoutCost: Number(cost === undefined) };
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
  for (const figure of Object.keys(more) as (keyof Spending)[]) {
    const value = more[figure];
    if (value !== undefined) sum[figure] = (sum[figure] ?? 0) + value;
  }
}

function dearestFirst(a: Spending, b: Spending): number {
  return (b.cost ?? 0) - (a.cost ?? 0) || (b.input ?? 0) - (a.input ?? 0);
}
