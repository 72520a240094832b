/** A record written by another program. Any field may be missing or of another type, so each is read through these. */
export type Json = Record<string, unknown>;

export function isObject(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function object(value: unknown): Json {
  return isObject(value) ? value : {};
}

export function list(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function objects(value: unknown): Json[] {
  return list(value).filter(isObject);
}

export function string(value: unknown): string {
  return typeof value === "string" ? value : "";
}

/** A string that is not empty. */
export function some(value: unknown): string | undefined {
  return string(value) || undefined;
}

/** A count, a duration or a price. */
export function amount(value: unknown): number | undefined {
  return typeof value === "number" && value >= 0 && value <= Number.MAX_SAFE_INTEGER ? value : undefined;
}

/** Absent when none of the figures was reported. */
export function sum(...values: unknown[]): number | undefined {
  const known = values.map(amount).filter((value) => value !== undefined);
  return known.length > 0 ? known.reduce((total, value) => total + value) : undefined;
}

const YEAR_3000 = 32_503_680_000_000;

/** An ISO date or epoch milliseconds, if it is a time that git can hold. */
export function timeOf(value: unknown): number | undefined {
  const time = typeof value === "string" ? Date.parse(value) : amount(value);
  return time !== undefined && time >= 1000 && time < YEAR_3000 ? Math.round(time) : undefined;
}

/** Text as it is, and anything else as JSON. */
export function asText(value: unknown): string {
  return typeof value === "string" ? value : value === undefined || value === null ? "" : JSON.stringify(value);
}

/** The object that a text spells, or an empty one. */
export function parseObject(text: string): Json {
  if (!text.startsWith("{")) return {};
  try {
    return object(JSON.parse(text));
  } catch {
    return {};
  }
}
