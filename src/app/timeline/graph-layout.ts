export interface GraphNode {
  commit: string;
  parents: string[];
}

/** One commit of a graph that is drawn downwards, oldest first. Lanes are columns, counted from 0. */
export interface GraphRow<T> {
  node: T;
  lane: number;
  /** The lanes in which its parents' lines arrive from above, the first parent's first. */
  from: number[];
  /** The lanes that go on to the next row, ascending. */
  below: readonly number[];
}

interface Place<T> {
  node: T;
  parents: Place<T>[];
  children: Place<T>[];
  /** How much follows it by first parents. Infinite on the way to the tip. */
  weight: number;
  parentsToDraw: number;
  childrenToDraw: number;
  lane: number;
}

/**
 * Lays out nodes that are given parents first; a parent that is not among them is ignored.
 * A side branch is drawn whole where it leaves, and the line to `tip` (elsewhere the longest) goes on after it.
 * So a branch's rows stay together, and a graph without merges needs about log2(n) lanes at most.
 * Side branches that leave together are drawn by `order`, or else as given.
 */
export function layOutGraph<T extends GraphNode>(
  nodes: T[],
  tip?: string,
  order: (a: T, b: T) => number = () => 0,
): GraphRow<T>[] {
  const rows: GraphRow<T>[] = [];
  let open: readonly number[] = [];
  const ready = heaviestFirst(
    link(nodes, tip).filter((place) => place.parents.length === 0),
    order,
  );
  for (let place = ready.pop(); place; place = ready.pop()) {
    const { node, parents, children } = place;
    const ending = parents.filter((parent) => --parent.childrenToDraw === 0).map((parent) => parent.lane);
    const [first] = parents;
    const lane = first?.childrenToDraw === 0 ? first.lane : freeLane(open, first?.lane ?? 0);
    place.lane = lane;
    const goesStraightOn = ending.length === 1 && ending[0] === lane && children.length > 0;
    if (!goesStraightOn) {
      const passing = open.filter((other) => !ending.includes(other));
      open = children.length > 0 ? [...passing, lane].sort((a, b) => a - b) : passing;
    }
    rows.push({ node, lane, from: parents.map((parent) => parent.lane), below: open });
    for (const child of heaviestFirst(children, order)) if (--child.parentsToDraw === 0) ready.push(child);
  }
  return rows;
}

function link<T extends GraphNode>(nodes: T[], tip: string | undefined): Place<T>[] {
  const byCommit = new Map<string, Place<T>>();
  for (const node of nodes) {
    const parents = node.parents.map((parent) => byCommit.get(parent)).filter((parent) => parent !== undefined);
    const weight = node.commit === tip ? Infinity : 1;
    const place = { node, parents, children: [], weight, parentsToDraw: parents.length, childrenToDraw: 0, lane: 0 };
    for (const parent of parents) parent.childrenToDraw = parent.children.push(place);
    byCommit.set(node.commit, place);
  }
  const places = [...byCommit.values()];
  for (const { parents, weight } of places.toReversed()) if (parents[0]) parents[0].weight += weight;
  return places;
}

/** The order in which to stack them: the heaviest is drawn last, and the others in the order given. */
function heaviestFirst<T>(places: Place<T>[], order: (a: T, b: T) => number): Place<T>[] {
  if (places.length < 2) return places;
  places.sort((a, b) => order(a.node, b.node));
  const heaviest = places.reduce((a, b) => (b.weight >= a.weight ? b : a));
  return [heaviest, ...places.filter((place) => place !== heaviest).reverse()];
}

function freeLane(open: readonly number[], from: number): number {
  return open.reduce((lane, taken) => (taken === lane ? lane + 1 : lane), from);
}
