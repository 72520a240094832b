// Markdown's tokens become elements one by one, so no text of a session is ever parsed as HTML.
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { type ComponentChildren, h, type JSX } from "preact";
import { useMemo } from "preact/hooks";
import { Code } from "./highlight.tsx";

const LONGEST_PARSED = 50_000;
const DEEPEST = 40;
const ENTITY = /&(?:#\d{1,7}|#x[\da-f]{1,6}|\w{2,32});/gi;

export function Markdown({ text }: { text: string }): JSX.Element {
  return useMemo(() => {
    const tokens = parse(text);
    return tokens ? <div class="markdown">{draw(tokens, 0)}</div> : <div class="plain">{text}</div>;
  }, [text]);
}

function parse(text: string): Token[] | undefined {
  try {
    return text.length > LONGEST_PARSED ? undefined : Lexer.lex(text, { gfm: true, breaks: true });
  } catch {
    // Nested deeper than the stack allows.
    return undefined;
  }
}

function draw(tokens: Token[], depth: number): ComponentChildren {
  return tokens.map((token) => (depth > DEEPEST ? token.raw : drawToken(token as MarkedToken, depth + 1)));
}

function drawToken(token: MarkedToken, depth: number): ComponentChildren {
  const inside = (): ComponentChildren => ("tokens" in token && token.tokens ? draw(token.tokens, depth) : undefined);
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return <p>{inside()}</p>;
    case "heading":
      return h(`h${Math.min(token.depth + 1, 6)}`, null, inside());
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return h(token.type, null, inside());
    case "br":
    case "hr":
      return h(token.type, null);
    case "code":
      return <Code text={token.text} language={token.lang?.split(/\s/)[0]} />;
    case "codespan":
      return <code>{token.text}</code>;
    case "list": {
      const items = token.items.map((item) =>
        h("li", null, item.task && (item.checked ? "☑ " : "☐ "), draw(item.tokens, depth)),
      );
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "table":
      return drawTable(token, depth);
    case "link":
      return link(token.href, inside());
    // Loading it would tell its host that this was read, and whatever else the address holds.
    case "image":
      return link(token.href, `Image: ${token.text || token.href}`);
    case "text":
      return inside() ?? token.raw.replace(ENTITY, decodeEntity);
    case "escape":
      return token.text;
    default:
      return <span class="plain">{token.raw}</span>;
  }
}

function drawTable({ header, rows }: Tokens.Table, depth: number): JSX.Element {
  const cell = ({ tokens, align, header }: Tokens.TableCell): ComponentChildren =>
    h(header ? "th" : "td", { style: { textAlign: align ?? "left" } }, draw(tokens, depth));
  const row = (cells: Tokens.TableCell[]): ComponentChildren => h("tr", null, cells.map(cell));
  return (
    <div class="table">
      <table>
        <thead>{row(header)}</thead>
        <tbody>{rows.map(row)}</tbody>
      </table>
    </div>
  );
}

function link(href: string, children: ComponentChildren): JSX.Element {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return <span title={href}>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

function decodeEntity(entity: string): string {
  const decoder = document.createElement("textarea");
  decoder.innerHTML = entity;
  return decoder.value;
}
