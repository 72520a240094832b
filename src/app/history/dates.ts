import { CoppiceError } from "../../core/errors.ts";

const UNITS: Record<string, number> = { h: 3_600_000, d: 86_400_000, w: 7 * 86_400_000 };
const DATE = /^(\d{4})-(\d\d)-(\d\d)([T ]\d\d:\d\d.*)?$/i;

/** `YYYY-MM-DD` in the local time zone. */
export function localDay(time: number): string {
  const date = new Date(time);
  const parts = [date.getFullYear(), date.getMonth() + 1, date.getDate()];
  return parts.map((part) => String(part).padStart(2, "0")).join("-");
}

export function daysBefore(now: number, days: number): number {
  return now - days * 86_400_000;
}

/** A day, a time or an age, as a person gives one. A day stands for its `start` or its `end`, locally. */
export function parseMoment(text: string, edge: "start" | "end", now: number): number {
  const typed = text.trim().toLowerCase();
  const [, count, unit = ""] = /^(\d+) ?([hdw])$/.exec(typed) ?? [];
  if (count) return now - Number(count) * (UNITS[unit] ?? 0);
  const daysAgo = ["today", "yesterday"].indexOf(typed);
  const [, year, month, day, clock] = DATE.exec(daysAgo < 0 ? typed : localDay(daysBefore(now, daysAgo))) ?? [];
  const midnight = (later: number): number => new Date(Number(year), Number(month) - 1, Number(day) + later).getTime();
  const moment = clock ? Date.parse(typed.toUpperCase()) : midnight(edge === "end" ? 1 : 0);
  if (localDay(midnight(0)) === `${year}-${month}-${day}` && !Number.isNaN(moment)) return moment;
  throw new CoppiceError("usage", `${JSON.stringify(text)} is not a date`, {
    hint: "Give one such as 2026-03-14, 2026-03-14T09:30, yesterday, 12h, 7d or 2w.",
  });
}
