import { CoppiceError } from "../core/errors.ts";
import type { PermissionAnswer, PermissionRequest } from "../core/tool.ts";

/** Labels and details may hold foreign text: whoever shows them makes them safe. */
export interface Choice<T> {
  value: T;
  label: string;
  /** Shown dimmed after the label. */
  detail?: string;
  /** Drawn before the label and not searched: indentation, or the lines of a graph. */
  prefix?: string;
  /** What to type instead of picking, such as an id. */
  id?: string;
  /** Parts of label and detail to highlight. */
  highlights?: string[];
  /** Rows that this one stands for until it is unfolded. The filter looks inside. */
  folded?: Choice<T>[];
}

export interface Picker<T> {
  title: string;
  choices: Choice<T>[];
  /** The row to start on. */
  selected?: number;
  /** Keys that pick a row for something other than what Enter does. `twice` must be pressed twice. */
  keys?: { key: string; label: string; twice?: boolean }[];
  /** Replaces the default filter, which looks for the typed words in label, detail and id. */
  filter?(query: string): Promise<Choice<T>[]>;
  /** Shown when there are no rows. */
  empty?: string;
}

export interface Picked<T> {
  /** Undefined when a key was pressed on an empty list. */
  value: T | undefined;
  /** `enter`, or one of the picker's keys. */
  key: string;
}

/** Questions to a person. Each gives undefined, or a refusal, when they back out or `signal` aborts. */
export interface Dialogs {
  confirm(question: string, detail?: string): Promise<boolean>;
  pick<T>(picker: Picker<T>): Promise<Picked<T> | undefined>;
  input(question: string, options?: { initial?: string; secret?: boolean }): Promise<string | undefined>;
  permit(request: PermissionRequest, signal: AbortSignal): Promise<PermissionAnswer>;
}

/** How a front end talks to its user. */
export interface Interaction {
  notice(text: string, level?: "info" | "warning"): void;
  /** One line that replaces the previous one; undefined clears it. */
  progress(text: string | undefined): void;
  /** Those that somebody is there to answer. */
  dialogs: Partial<Dialogs>;
}

/** Returns only if the user agreed, or `yes` agreed for them. */
export async function confirm(ui: Interaction, yes: boolean, question: string, detail?: string): Promise<void> {
  if (detail && (yes || !ui.dialogs.confirm)) ui.notice(detail);
  if (yes) return;
  if (!ui.dialogs.confirm)
    throw new CoppiceError("denied", question, { hint: "Nothing was changed. Add --yes to agree." });
  if (!(await ui.dialogs.confirm(question, detail))) throw cancelled();
}

/** Where nobody can pick, this fails with the candidates, and `hint` says how to name one. */
export async function pick<T>(ui: Interaction, picker: Picker<T>, hint: string): Promise<Picked<T>> {
  if (picker.choices.length === 0 && !(ui.dialogs.pick && picker.keys)) {
    throw new CoppiceError("not-found", picker.empty ?? "There is nothing to pick from");
  }
  if (!ui.dialogs.pick) {
    const rows = picker.choices.map(({ id, label, detail }) => `  ${[id, label, detail].filter(Boolean).join("  ")}\n`);
    throw new CoppiceError("ambiguous", `${picker.title}:\n${rows.join("")}`, { hint });
  }
  const picked = await ui.dialogs.pick(picker);
  if (!picked) throw cancelled();
  return picked;
}

/** `pick`, for a picker without keys. */
export async function pickOne<T>(ui: Interaction, picker: Picker<T>, hint: string): Promise<T> {
  const { value } = await pick(ui, picker, hint);
  if (value === undefined) throw cancelled();
  return value;
}

export function cancelled(): CoppiceError {
  return new CoppiceError("cancelled", "Cancelled");
}
