import { type GraphRow, layOutGraph } from "../../app/timeline/graph-layout.ts";
import type { ViewNode } from "../../app/view/data.ts";

export interface Row extends GraphRow<ViewNode> {
  /** Stands for earlier commits that are not loaded yet. */
  isGap: boolean;
  /** The steps that this row stands for, oldest first; `node` is the last. */
  folded?: ViewNode[];
}

/** The loaded commits as rows. Runs of steps fold, except for the commits that are `kept`. */
export function graphRows(nodes: ReadonlyMap<string, ViewNode>, tips: string[], kept: Set<string>): Row[] {
  const rows: Row[] = [];
  const canFold = ({ node, lane, from }: GraphRow<ViewNode>): boolean =>
    node.isStep && !kept.has(node.commit) && from.length === 1 && from[0] === lane;
  const ordered = parentsFirst(nodes, tips);
  const children = new Map<string, number>();
  for (const parent of ordered.flatMap((node) => node.parents)) children.set(parent, (children.get(parent) ?? 0) + 1);

  for (const row of layOutGraph(ordered, tips[0])) {
    const last = rows.at(-1);
    const goesOn = last && last.node.commit === row.node.parents[0] && children.get(last.node.commit) === 1;
    if (goesOn && canFold(last) && canFold(row)) {
      last.folded ??= [last.node];
      last.folded.push(row.node);
      Object.assign(last, { node: row.node, below: row.below });
    } else rows.push({ ...row, isGap: !nodes.has(row.node.commit) });
  }
  return rows;
}

function parentsFirst(nodes: ReadonlyMap<string, ViewNode>, tips: string[]): ViewNode[] {
  const ordered: ViewNode[] = [];
  const visited = new Set<string>();
  const pending: (string | ViewNode)[] = tips.filter((tip) => nodes.has(tip)).reverse();
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (typeof next !== "string") ordered.push(next);
    else if (!visited.has(next)) {
      visited.add(next);
      const node = nodes.get(next) ?? { commit: next, parents: [], time: 0, kind: "event", label: "", isStep: false };
      pending.push(node, ...node.parents);
    }
  }
  return ordered;
}
