const AGES: [string, number][] = [
  ["y", 365 * 86_400_000],
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["m", 60_000],
];

export const UNKNOWN = "unknown";

export function formatAge(time: number, now: number = Date.now()): string {
  const [unit, length] = AGES.find(([, length]) => now - time >= length) ?? [];
  return length ? `${Math.floor((now - time) / length)}${unit} ago` : "just now";
}

export function formatTokens(tokens: number | undefined): string {
  if (tokens === undefined) return UNKNOWN;
  if (tokens < 1000) return String(tokens);
  return tokens < 999_950 ? `${(tokens / 1000).toFixed(1)}k` : `${(tokens / 1e6).toFixed(1)}M`;
}

export function formatCost(dollars: number | undefined): string {
  return dollars === undefined ? UNKNOWN : `$${dollars.toFixed(dollars > 0 && dollars < 0.1 ? 4 : 2)}`;
}

export function formatDuration(ms: number | undefined): string {
  if (ms === undefined) return UNKNOWN;
  const seconds = Math.round(ms / 1000);
  return seconds < 60 ? `${(ms / 1000).toFixed(1)}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}
