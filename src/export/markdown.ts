import markdownIt, { type Env } from "markdown-it";
import { describeCall } from "../core/headline.ts";
import { fenced } from "../core/markdown.ts";
import type { Entry, Message } from "../core/message.ts";
import { oneLine, printable, shortId } from "../core/text.ts";
import type { Session } from "../store/session.ts";

/** Longer text is fenced unread. */
const LONGEST_PARSED = 200_000;
const END = "coppice-end";
const ACTIVE = ["html_block", "html_inline", "image"];

let parser: ReturnType<typeof markdownIt> | undefined;

/** The active branch from its root, with what was compacted too. In pieces, so that no string has to hold it all. */
export function* exportMarkdown(session: Session): Generator<string> {
  const entries = session.history.conversation(session.head);
  const started = new Date(entries[0]?.message.time ?? 0).toISOString().slice(0, 16).replace("T", " ");
  yield `# ${plain(session.name())}\n\nSession ${plain(session.id)}, branch ${plain(session.branch)}, started ${started} UTC.\n`;
  for (const entry of entries) {
    const blocks = [...blocksOf(entry), ...attachmentsOf(entry.message)].filter(Boolean);
    if (blocks.length > 0) yield `\n${blocks.join("\n\n")}\n`;
  }
}

function blocksOf({ commit, message }: Entry): string[] {
  const heading = (title: string): string => `## ${title} · ${shortId(commit)}`;
  switch (message.kind) {
    case "user":
      return [heading("User"), prose(message.text)];
    case "assistant":
      return [
        heading(message.model ? `Assistant (${plain(message.model)})` : "Assistant"),
        prose(message.text),
        ...(message.toolCalls ?? []).flatMap((call) => [
          `**Call:** ${plain(describeCall(call))}`,
          code(call.arguments, "json"),
        ]),
        ["interrupted", "error", "length"].includes(message.stop ?? "")
          ? `*Stopped: ${plain(message.error ?? message.stop ?? "")}*`
          : "",
      ];
    case "tool":
      return [
        `**Result of ${plain(message.tool)}${message.failure ? ` (${plain(message.failure)})` : ""}:**`,
        code(message.text),
      ];
    case "checkpoint":
      if (message.reason === "reset") return [heading("Context cleared")];
      return [
        heading("Compacted"),
        "*From here on, the model read this in place of older messages.*",
        prose(message.text),
      ];
    case "approval":
      return [heading("Design approved"), prose(message.text)];
    case "merge":
      return [heading("Merge"), prose(message.text)];
    case "origin":
      return [`*${plain(message.text)}*`];
    case "event":
      if (message.event === "system") return [];
      if (message.event === "settings" || message.event === "limit") return [`*${plain(message.text)}*`];
      return [`**Event (${plain(message.event)}):**`, code(message.text)];
    default:
      return [];
  }
}

function attachmentsOf(message: Message): string[] {
  if (message.kind === "event") return [];
  return (message.attachments ?? []).map(({ name, mime }) => `*Attached: ${plain(name)} (${plain(mime)})*`);
}

/** Markdown that keeps to itself stays Markdown. Any other is shown as it was typed. */
function prose(text: string): string {
  const shown = printable(text).trimEnd();
  return keepsToItself(shown) ? shown : code(text);
}

/** It leaves no fence open, has no HTML, fetches no image when viewed, and does not pose as one of our headings. */
function keepsToItself(text: string): boolean {
  if (/· [0-9a-f]{8}\b/.test(text)) return false;
  if (!/```|~~~|<|!\[|\]:/.test(text)) return true;
  if (text.length > LONGEST_PARSED) return false;
  parser ??= markdownIt({ html: true });
  const found: Env = {};
  const blocks = parser.parse(`${text}\n\n# ${END}`, found);
  const isActive = blocks.some((block) => [block, ...(block.children ?? [])].some(({ type }) => ACTIVE.includes(type)));
  return !isActive && !found.references && blocks.at(-1)?.type === "heading_close" && blocks.at(-2)?.content === END;
}

function code(text: string, language?: string): string {
  return fenced(printable(text), language);
}

function plain(text: string): string {
  return oneLine(text, 200).replace(/[\\`*_[\]<>&~#|]/g, "\\$&");
}
