import { resolve } from "node:path";
import { loadAgents } from "../config/agents.ts";
import type { Chat, Prompt } from "./chat.ts";

const MENTION = /(?<=^|\s)@(?:"([^"\n]+)"|(\S+))/g;
const MOST_MENTIONS = 100;

/**
 * A prompt from what a person typed: a leading `@agent` routes it, and each `@path` of a file attaches that file.
 * Not for piped or fetched text, which must not be able to pull files in.
 */
export async function typedPrompt(chat: Chat, typed: string, files: string[] = []): Promise<Prompt> {
  const [routing = "", name = ""] = /^\s*@([^\s,:]+)[,:]?(?:\s+|$)/.exec(typed) ?? [];
  const agent = name && (await loadAgents(chat.app)).has(name.toLowerCase()) ? name.toLowerCase() : undefined;
  const text = agent ? typed.slice(routing.length) : typed;
  const paths = new Set([...files, ...mentionedFiles(chat, text)]);
  if (paths.size === 0) return { text, agent };

  const [{ attachFile }, { workspaceOptions }] = await Promise.all([
    import("../../workspace/index.ts"),
    import("../tools/toolset.ts"),
  ]);
  const options = await workspaceOptions(chat);
  const attached = await Promise.all([...paths].map((path) => attachFile(options, path)));
  return {
    text,
    agent,
    attachments: attached.map(({ attachment }) => attachment),
    seen: attached.flatMap(({ seen }) => seen ?? []),
  };
}

function mentionedFiles({ app }: Chat, text: string): string[] {
  const isFile = (path: string): boolean =>
    path.length < 256 && !path.includes("\0") && app.disk.stat(resolve(app.workspace, path))?.isDirectory() === false;
  return [...text.matchAll(MENTION)].slice(0, MOST_MENTIONS).flatMap(([, quoted, bare = ""]) => {
    return [quoted ?? bare, bare.replace(/[.,;:!?)]+$/, "")].find(isFile) ?? [];
  });
}
