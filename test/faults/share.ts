/** `npm run test:faults` runs everything; the other scripts run a quick share, the same each time. */
export const WHOLE = process.env.COPPICE_FAULTS === "all";

export function seeded(seed: number) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** All of them in a whole run; otherwise this many, in their order. */
export function shareOf<T>(items: T[], quick: number, random: () => number) {
  const drawn = items.map((item, at) => ({ item, at, lot: random() })).sort((a, b) => a.lot - b.lot);
  const kept = WHOLE ? drawn : drawn.slice(0, quick);
  return kept.sort((a, b) => a.at - b.at).map(({ item }) => item);
}
