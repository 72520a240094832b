import { plural } from "../../core/text.ts";
import { hang, styled, wrap } from "../terminal/lines.ts";
import { bold, cyan, dim, red, yellow } from "../terminal/theme.ts";

/** A finished part of the transcript. */
export interface Block {
  /** `expanded` leaves nothing out. */
  render(width: number, expanded: boolean): string[];
  /** No blank line parts it from the block before. */
  tight?: boolean;
  /** It, and all after it, is printed only once this has settled. */
  ready?: Promise<void>;
}

export type Level = "info" | "warning" | "error";

export function noticeBlock(text: string, level: Level = "info"): Block {
  const paint = { info: dim, warning: yellow, error: red }[level];
  return { render: (width) => hang(paint(level === "info" ? "· " : "! "), styled(text), width, paint) };
}

/** What a command rendered. A `title` sets it apart from a reply that it comes in the middle of. */
export function resultBlock(rendered: string, title?: string): Block {
  return {
    render(width) {
      if (!title) return wrap(styled(rendered), width);
      return wrap(`${bold(title)}\n${styled(rendered)}`, width - 2).map((line) => `${cyan("│")} ${line}`);
    },
  };
}

export function leftOut(lines: number, kind = "more"): string {
  return dim(`… ${plural(lines, `${kind} line`)} (ctrl+o)`);
}
