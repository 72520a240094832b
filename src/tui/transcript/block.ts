import { plural } from "../../core/text.ts";
import { hang, styled } from "../terminal/lines.ts";
import { dim, red, yellow } from "../terminal/theme.ts";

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

export function leftOut(lines: number, kind = "more"): string {
  return dim(`… ${plural(lines, `${kind} line`)} (ctrl+o)`);
}

export function spaced(block: Block, width: number, expanded: boolean): string[] {
  const lines = block.render(width, expanded);
  return block.tight || lines.length === 0 ? lines : ["", ...lines];
}
