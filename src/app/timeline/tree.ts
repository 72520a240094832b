import { headline } from "../../core/headline.ts";
import type { Entry, Kind } from "../../core/message.ts";
import { oneLine, plural } from "../../core/text.ts";
import { unlessDamaged } from "../../store/git/object.ts";
import { hasOutline, type Outline, outline, outlineOf } from "../../store/outline.ts";
import type { Session } from "../../store/session.ts";
import type { Store } from "../../store/store.ts";
import type { Landmark } from "../../store/stretches.ts";
import { graphPage } from "../view/paging.ts";
import { type GraphRow, layOutGraph } from "./graph-layout.ts";

/** Shorter runs of tool calls take no more room than their fold. */
const SHORTEST_FOLD = 3;
/** As many commits as can be read without a wait. */
const RECENT = 1000;

/** Stands for the commits that `recentTreeOf` has not read. */
export const EARLIER: Outline = { commit: "earlier", parents: [], kind: "session", time: 0 };

export interface TreeRow {
  node: Outline;
  /** The first of the sessions that has this commit. */
  session: Session;
  /** The lines of the graph. */
  graph: string;
  /** Those of other sessions than the first are written `id:name`. */
  branches: readonly string[];
  tags: readonly string[];
  /** Whether it is the first session's head. */
  active: boolean;
  /** Whether the row above is its only parent, and it is that row's only child. */
  straight: boolean;
}

/** Every commit of these sessions in one graph, oldest first. */
export function treeOf(store: Store, own: Session, relatives: Session[] = []): TreeRow[] {
  return rowsOf(own, relatives, (session) => outlineOf(store, session, session.tips()));
}

/**
 * The newest commits of a long session that was never read whole, below a row for `EARLIER`.
 * Undefined if the whole tree is as quick, or is needed to show the head.
 */
export function recentTreeOf(store: Store, session: Session): TreeRow[] | undefined {
  if (hasOutline(store, session)) return undefined;
  const newest = graphPage((commit) => outline(session.history.entry(commit)), session.tips(), RECENT);
  const shown = new Set(newest.map(({ commit }) => commit));
  if (shown.size < RECENT || !shown.has(session.head)) return undefined;
  const tips = session.tips().filter((tip) => shown.has(tip));
  // Read again for the order, which times do not give where a clock was wrong.
  const nodes = session.history.mapGraph(tips, outline, (commit) => !shown.has(commit));
  for (const node of nodes) {
    node.parents = [...new Set(node.parents.map((parent) => (shown.has(parent) ? parent : EARLIER.commit)))];
  }
  return nodes.some(({ parents }) => parents.includes(EARLIER.commit))
    ? rowsOf(session, [], () => [EARLIER, ...nodes])
    : undefined;
}

function rowsOf(own: Session, relatives: Session[], nodesOf: (session: Session) => Outline[]): TreeRow[] {
  const owners = new Map<string, Session>();
  const [branches, tags] = [new Map<string, string[]>(), new Map<string, string[]>()];
  const nodes = [own, ...relatives].flatMap((session) => {
    const label = (labels: Map<string, string[]>, refs: Map<string, string>): void => {
      for (const [name, commit] of refs) {
        labels.set(commit, [...(labels.get(commit) ?? []), session === own ? name : `${session.id}:${name}`]);
      }
    };
    label(branches, session.branches());
    label(tags, session.tags());
    const added = nodesOf(session).filter(({ commit }) => !owners.has(commit));
    if (relatives.length > 0) for (const { commit } of added) owners.set(commit, session);
    return added;
  });
  const none: string[] = [];
  return layOutGraph(nodes, own.head, (a, b) => a.time - b.time || (a.commit < b.commit ? -1 : 1)).map(
    (row, at, rows) => {
      const { commit, parents } = row.node;
      const above = rows[at - 1];
      const follows = parents.length === 1 && parents[0] === above?.node.commit;
      return {
        node: row.node,
        session: owners.get(commit) ?? own,
        graph: drawLanes(row),
        branches: branches.get(commit) ?? none,
        tags: tags.get(commit) ?? none,
        active: commit === own.head,
        straight: follows && row.lane === above?.lane,
      };
    },
  );
}

/** Gathers runs of tool calls and results. A row with a name, or where lines part or meet, is never hidden in one. */
export function foldRuns(rows: TreeRow[]): (TreeRow | TreeRow[])[] {
  const folded: (TreeRow | TreeRow[])[] = [];
  let run: TreeRow[] = [];
  const endRun = (): void => {
    if (run.length >= SHORTEST_FOLD) folded.push(run);
    else folded.push(...run);
    run = [];
  };
  for (const row of rows) {
    const isNamed = row.active || row.branches.length > 0 || row.tags.length > 0;
    if (row.straight && !isNamed && (row.node.tool !== undefined || row.node.kind === "files")) run.push(row);
    else {
      endRun();
      folded.push(row);
    }
  }
  endRun();
  return folded;
}

export function describeRun(run: TreeRow[]): string {
  const tools = run.flatMap(({ node }) => node.tool || []);
  return oneLine(`${plural(tools.length, "tool call")}: ${[...new Set(tools)].join(", ")}`, 100);
}

/** A commit on one printable line. */
export function describeEntry({ message }: Entry, length: number): string {
  if (message.kind === "approval") return "design approved";
  if (message.kind === "checkpoint" && message.reason === "reset") return "checkpoint: context cleared";
  return `${message.kind}: ${headline(message, length)}`;
}

/** The same, read from the repository. It may be called while drawing, so damage is shown and not thrown. */
export function describeCommit({ history }: Session, commit: string, length: number): string {
  return unlessDamaged(() => describeEntry(history.entry(commit), length)) ?? "(unreadable)";
}

/** The active branch's commits of these kinds, oldest first. */
export function milestones(store: Store, { history, head }: Session, kinds: Kind[]): Landmark[] {
  return store.catalogue.stretches.line(history, head).landmarks.filter(({ kind }) => kinds.includes(kind));
}

/** Two columns a lane. A parent in another lane is joined on the commit's own row. */
function drawLanes({ lane, from, below }: GraphRow<Outline>): string {
  const [left, right] = [Math.min(lane, ...from), Math.max(lane, ...from)];
  let drawn = "";
  for (let at = 0; at <= Math.max(right, below.at(-1) ?? 0); at++) {
    const goesOn = below.includes(at);
    const filler = at >= left && at < right ? "─" : " ";
    const joints = at === left ? "├╰" : at === right ? "┤╯" : "┼┴";
    drawn += (at === lane ? "●" : from.includes(at) ? joints[goesOn ? 0 : 1] : goesOn ? "│" : filler) + filler;
  }
  return drawn;
}
