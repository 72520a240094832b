import type { Choice } from "../../app/interaction.ts";
import { literalPattern } from "../../core/text.ts";
import { clip, styled } from "../terminal/lines.ts";
import { bold, cyan, dim, underline, yellow } from "../terminal/theme.ts";
import { visibleWidth } from "../terminal/toolkit.ts";

export interface Row<T> {
  choice: Choice<T>;
  /** The row that stands for this one when folded. */
  parent?: Choice<T>;
}

/** The rows to show: an unfolded choice gives way to those it stands for. */
export function unfoldedRows<T>(choices: Choice<T>[], unfolded: Set<Choice<T>>, parent?: Choice<T>): Row<T>[] {
  return choices.flatMap((choice) =>
    choice.folded && unfolded.has(choice) ? unfoldedRows(choice.folded, unfolded, choice) : { choice, parent },
  );
}

/** Finds the choices that have all the words, inside folds too. */
export function wordFilter<T>(choices: Choice<T>[]): (words: string[]) => Choice<T>[] {
  const texts = new Map<Choice<T>, string>();
  const textOf = (choice: Choice<T>): string => {
    const text = texts.get(choice) ?? `${choice.label}\n${choice.detail ?? ""}\n${choice.id ?? ""}`.toLowerCase();
    texts.set(choice, text);
    return text;
  };
  const search = (among: Choice<T>[], words: string[]): Choice<T>[] =>
    among.flatMap((choice) => {
      const inside = choice.folded ? search(choice.folded, words) : [];
      return inside.length === 0 && words.every((word) => textOf(choice).includes(word)) ? choice : inside;
    });
  return (words) => search(choices, words);
}

/** The label gives way to the detail, but keeps at least half of the line. */
export function renderRow<T>({ choice }: Row<T>, isSelected: boolean, words: string[], width: number): string {
  const highlights = choice.highlights ?? words;
  const cell = (text: string): string => styled(text.slice(0, width * 8)).replaceAll("\n", " ");
  const start = `${isSelected ? cyan("›") : " "} ${cell(choice.prefix ?? "")}${choice.folded ? dim("▸ ") : ""}`;
  const room = Math.max(1, width - visibleWidth(start));
  const detail = choice.detail ? `  ${highlighted(cell(choice.detail), highlights)}` : "";
  const labelRoom = Math.max(room - visibleWidth(detail), Math.ceil(room / 2));
  const label = clip(highlighted(cell(choice.label), highlights), labelRoom);
  return clip(start + (isSelected ? bold(label) : label) + dim(detail), width);
}

function highlighted(text: string, parts: string[]): string {
  const patterns = parts.filter(Boolean).map(literalPattern);
  if (patterns.length === 0) return text;
  // Styles match first, so that a digit or an "m" inside one is left alone.
  const pattern = new RegExp(`(\x1b\\[\\d+m)|${patterns.sort((a, b) => b.length - a.length).join("|")}`, "gi");
  return text.replace(pattern, (found, style?: string) => style ?? yellow(underline(found)));
}
