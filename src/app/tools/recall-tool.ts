import { transcribe } from "../../agent/transcript.ts";
import { CoppiceError } from "../../core/errors.ts";
import { oneLine, shortId } from "../../core/text.ts";
import type { Tool } from "../../core/tool.ts";
import type { Session } from "../../store/session.ts";
import type { Chat } from "../chat/chat.ts";

const MOST_HITS = 20;
const PAGE = 30_000;

/** Lets the model read what compaction took out of its context. */
export function recallTool(chat: Chat): Tool {
  return {
    name: "recall",
    description:
      "Search or read earlier messages of this conversation, including those that a summary replaced. " +
      "Give `query` to find messages that contain all its words, or `commit` to read one in full.",
    parameters: {
      type: "object",
      properties: {
        query: { type: "string" },
        commit: { type: "string", description: "An id from a summary or a search" },
        offset: { type: "integer", description: "The character to read on from" },
      },
    },
    readOnly: true,
    prepare: async (input) => {
      const { query, commit, offset } = input as Record<string, unknown>;
      const session = chat.requireSession();
      if (!commit && !query) throw new CoppiceError("tool", "Give `query` or `commit`");
      return {
        run: async () => ({
          text: commit ? read(session, String(commit), Number(offset) || 0) : search(session, String(query)),
        }),
      };
    },
  };
}

function read(session: Session, commit: string, offset: number): string {
  const entry = session.history.entry(session.resolve(commit.replace(/[[\]]/g, "")));
  const text = transcribe(entry) ?? entry.message.text;
  const end = offset + PAGE;
  return text.slice(offset, end) + (end < text.length ? `\n[More follows: use offset ${end}.]` : "");
}

function search(session: Session, query: string): string {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const hits: string[] = [];
  for (const entry of session.history.graph([session.head]).reverse()) {
    const { message } = entry;
    if (message.kind === "tool" && message.tool === "recall") continue;
    if (message.kind === "assistant" && message.toolCalls?.every((call) => call.name === "recall")) continue;
    const text = transcribe(entry)?.replace(/^.*\n/, "") ?? "";
    const folded = text.toLowerCase();
    if (!text || !words.every((word) => folded.includes(word))) continue;
    if (hits.length === MOST_HITS) return `${hits.join("\n")}\n[There are older matches: add words.]`;
    const start = Math.max(0, folded.indexOf(words[0] ?? "") - 100);
    hits.push(`[${shortId(entry.commit)} ${message.kind}] ${oneLine(text.slice(start), 300)}`);
  }
  return hits.join("\n") || "No message contains all of those words.";
}
