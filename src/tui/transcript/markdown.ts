import { safe, wrap } from "../terminal/lines.ts";
import { blue, bold, cyan, dim, italic, plain, struck, underline } from "../terminal/theme.ts";
import { markdownLines } from "../terminal/toolkit.ts";
import type { Block } from "./block.ts";
import { type Piece, PieceCutter } from "./pieces.ts";

const NAMED_FENCE = /(?:```|~~~) *\w/;
/** In one piece. The parser's time grows with their cube and their square, so past these the text is shown plain. */
const MOST_LINKS = 200;
const MOST_EMPHASES = 1000;

let highlighter: typeof import("./highlight.ts") | undefined;

const THEME = {
  heading: cyan,
  link: blue,
  linkUrl: dim,
  code: cyan,
  codeBlock: plain,
  codeBlockBorder: dim,
  quote: plain,
  quoteBorder: dim,
  hr: dim,
  listBullet: cyan,
  bold,
  italic,
  strikethrough: struck,
  underline,
  // No indent, so that code can be copied from the terminal as it is.
  codeBlockIndent: "",
  highlightCode: (code: string, info = ""): string[] =>
    highlighter?.highlight(code, /^[\w+#-]*/.exec(info)?.[0] ?? "") ?? code.split("\n"),
};

export function pieceBlock(piece: Piece, isReasoning = false): Block {
  return {
    tight: piece.tight,
    ready: highlighter || isReasoning || !NAMED_FENCE.test(piece.text) ? undefined : loadHighlighter(),
    render(width) {
      const lines = layOut(safe(piece.text), width);
      const shown = lines.slice(piece.startsInCode ? 1 : 0, piece.endsInCode ? -1 : undefined);
      return isReasoning ? shown.map((line) => dim(italic(line.replace(/\x1b\[[\d;]*m/g, "")))) : shown;
    },
  };
}

export function markdownBlocks(text: string, isReasoning = false): Block[] {
  const cutter = new PieceCutter();
  return [...cutter.push(text), ...cutter.end()].map((piece) => pieceBlock(piece, isReasoning));
}

function layOut(text: string, width: number): string[] {
  if (text.split("](").length > MOST_LINKS || text.split(/[*_]/).length > MOST_EMPHASES) return wrap(text, width);
  try {
    return markdownLines(text.replace(/^\s*\n/, "").trimEnd(), width, THEME);
  } catch {
    // Nesting too deep for the parser.
    return wrap(text, width);
  }
}

async function loadHighlighter(): Promise<void> {
  highlighter = await import("./highlight.ts");
}
