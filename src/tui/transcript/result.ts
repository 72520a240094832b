import type { CommandResult } from "../../commands/run.ts";
import { hang, styled, wrap } from "../terminal/lines.ts";
import { bold, cyan } from "../terminal/theme.ts";
import { visibleWidth } from "../terminal/toolkit.ts";
import { type Block, spaced } from "./block.ts";
import { markdownBlocks } from "./markdown.ts";

/**
 * What a command rendered. Where that starts with a model's `answer`, this part is shown as Markdown.
 * A `title` sets it apart from a reply that it comes in the middle of.
 */
export function resultBlock(result: CommandResult, title?: string): Block {
  const rendered = result.render();
  const { answer } = (result.data ?? {}) as { answer?: unknown };
  const markdown = typeof answer === "string" && rendered.startsWith(answer) ? answer : "";
  const rest = styled(rendered.slice(markdown.length).replace(/^\n+/, ""));
  const parts = markdownBlocks(markdown);
  if (rest) parts.push({ render: (width) => styledLines(rest).flatMap((line) => wrapRow(line, width)) });
  return {
    ready: parts.find(({ ready }) => ready)?.ready,
    render(width, expanded) {
      const lines = parts.flatMap((part) => spaced(part, title ? width - 2 : width, expanded)).slice(1);
      return title && lines.length > 0 ? [bold(title), ...lines].map((line) => `${cyan("│")} ${line}`) : lines;
    },
  };
}

/** The last column of a table wraps under itself, if that leaves it room. */
function wrapRow(line: string, width: number): string[] {
  if (line.length <= width / 2 || visibleWidth(line) <= width) return [line];
  const [columns = ""] = /^.* {2}/.exec(line.slice(0, width)) ?? [];
  const hasRoom = columns !== "" && visibleWidth(columns) < width * 0.6;
  return hasRoom ? hang(columns, line.slice(columns.length), width) : wrap(line, width);
}

/** A style that runs over several lines is repeated on each, since each is drawn alone. */
function styledLines(text: string): string[] {
  const open = { weight: "", colour: "" };
  return text.split("\n").map((line) => {
    const start = open.weight + open.colour;
    for (const [style, code = ""] of line.matchAll(/\x1b\[(\d+)m/g)) {
      open[code.startsWith("3") ? "colour" : "weight"] = code === "22" || code === "39" ? "" : style;
    }
    return start + line;
  });
}
