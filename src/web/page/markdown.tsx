// Markdown's tokens become elements one by one, so no text of a session is ever parsed as HTML.
import markdownIt, { type Token } from "markdown-it";
import { type ComponentChild, h, type JSX } from "preact";
import { useMemo } from "preact/hooks";
import { Code } from "./highlight.tsx";

const LONGEST_PARSED = 500_000;
/** Well short of the depth at which the parser leaves text out. */
const DEEPEST = 50;

const parser = markdownIt({ html: false, linkify: true, breaks: true });

export function Markdown({ text }: { text: string }): JSX.Element {
  return useMemo(() => {
    const drawn = text.length > LONGEST_PARSED ? undefined : draw(parser.parse(text, {}));
    return drawn ? <div class="markdown">{drawn}</div> : <div class="plain">{text}</div>;
  }, [text]);
}

/** Undefined if they nest too deep. */
function draw(tokens: Token[]): ComponentChild[] | undefined {
  const enclosing: { opening: Token; siblings: ComponentChild[] }[] = [];
  let drawn: ComponentChild[] = [];
  for (const token of tokens.flatMap((block) => block.children ?? block)) {
    if (token.hidden) continue;
    if (token.nesting === 0) drawn.push(leaf(token));
    else if (token.nesting === 1) {
      if (enclosing.push({ opening: token, siblings: drawn }) > DEEPEST) return undefined;
      drawn = [];
    } else {
      const { opening = token, siblings = [] } = enclosing.pop() ?? {};
      siblings.push(element(opening, drawn));
      drawn = siblings;
    }
  }
  return drawn;
}

function leaf(token: Token): ComponentChild {
  const { type, tag, content, info } = token;
  if (type === "fence" || type === "code_block") {
    return <Code text={content.replace(/\n$/, "")} language={info.trim().split(/\s/)[0]} />;
  }
  // Loading it would tell its host that this was read, and whatever else the address holds.
  if (type === "image") return link(token.attrGet("src"), `Image: ${content || token.attrGet("src")}`);
  if (type === "code_inline") return <code>{content}</code>;
  return tag ? h(tag, null) : content;
}

function element(token: Token, children: ComponentChild[]): ComponentChild {
  const { tag } = token;
  if (tag === "a") return link(token.attrGet("href"), children);
  if (tag === "ol") return <ol start={Number(token.attrGet("start") ?? 1)}>{children}</ol>;
  if (tag === "table") return <div class="table">{h(tag, null, children)}</div>;
  if (tag === "th" || tag === "td") {
    return h(tag, { style: { textAlign: String(token.attrGet("style")).split(":")[1] ?? "left" } }, children);
  }
  // The session's name is the page's only h1.
  return h(token.type === "heading_open" ? `h${Math.min(Number(tag[1]) + 1, 6)}` : tag, null, children);
}

function link(address: unknown, children: ComponentChild): JSX.Element {
  const href = String(address);
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return <span title={href}>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}
