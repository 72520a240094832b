import { CoppiceError } from "../../core/errors.ts";
import type { Lineage } from "../../core/message.ts";
import type { Store } from "../../store/store.ts";
import { startsAmong } from "../../store/stretches.ts";

export interface Relative {
  id: string;
  /** Absent for a session that is not here: it was deleted, or is on another machine. */
  name?: string;
  lineage?: Lineage;
}

export interface Nested<T> {
  item: T;
  /** The lines of the tree, to draw before it. */
  prefix: string;
}

/** Every session that forks, clones, replays and subtasks connect with this one, parents first. */
export function familyOf(store: Store, id: string): Nested<Relative>[] {
  const known = new Map<string, Relative>();
  const sessions = store.list().reverse();
  for (const { id, name, lineage } of sessions) known.set(id, { id, name, lineage });
  for (const session of sessions) {
    if (!session.lineage || known.has(session.lineage.session)) continue;
    for (const ancestor of absentAncestors(store, session.id, session.lineage)) {
      if (!known.has(ancestor.id)) known.set(ancestor.id, ancestor);
    }
  }
  const all = nest([...known.values()]);
  const at = all.findIndex(({ item }) => item.id === id);
  if (at < 0) throw new CoppiceError("not-found", `There is no session ${id}`);
  const start = all.findLastIndex(({ prefix }, index) => index <= at && !prefix);
  const end = all.findIndex(({ prefix }, index) => index > at && !prefix);
  return all.slice(start, end < 0 ? undefined : end);
}

/** Puts each session under its parent, if that is among them. A family stands where its first member stood. */
export function nest<T extends { id: string; lineage?: Lineage }>(items: T[]): Nested<T>[] {
  const byId = new Map(items.map((item) => [item.id, item]));
  const parentOf = (item: T): T | undefined => byId.get(item.lineage?.session ?? "");
  const children = new Map<T | undefined, T[]>();
  const placed = new Set<T>();
  for (const item of items) {
    const line = new Set<T>();
    for (let next: T | undefined = item; next && !placed.has(next); next = parentOf(next)) {
      placed.add(next);
      line.add(next);
      const parent = parentOf(next);
      // Histories from elsewhere can name each other as parents.
      const under = parent && line.has(parent) ? undefined : parent;
      children.set(under, children.get(under) ?? []);
      children.get(under)?.push(next);
    }
  }
  const rows: Nested<T>[] = [];
  const pending = (children.get(undefined) ?? []).map((item) => ({ item, prefix: "", indent: "" })).reverse();
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { item, prefix, indent } = next;
    rows.push({ item, prefix });
    for (const [at, child] of (children.get(item) ?? []).toReversed().entries()) {
      pending.push({ item: child, prefix: indent + (at ? "├─ " : "└─ "), indent: indent + (at ? "│  " : "   ") });
    }
  }
  return rows;
}

/** A fork's history holds the first commits of the sessions it descends from, so the family outlives them. */
function absentAncestors(store: Store, id: string, { relation, session: parent, commit }: Lineage): Relative[] {
  const ancestors: Relative[] = [];
  let wanted: string | undefined = parent;
  const isShared = relation === "fork" || relation === "clone";
  const history = isShared ? store.open(id).history : undefined;
  const starts =
    history && commit ? startsAmong(history, store.catalogue.stretches.line(history, commit).landmarks) : [];
  for (const { message } of starts.reverse()) {
    if (message.kind !== "origin" && message.kind !== "session") continue;
    // It was forked from before its parent's own start, so all that shows is whose commits they share.
    if (wanted && wanted !== message.session) {
      ancestors.push({ id: wanted, lineage: { relation: "fork", session: message.session } });
    }
    ancestors.push({ id: message.session, lineage: message.lineage });
    wanted = message.lineage?.session;
  }
  return wanted ? [...ancestors, { id: wanted }] : ancestors;
}
