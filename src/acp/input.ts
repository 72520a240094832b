import { fileURLToPath } from "node:url";
import type * as acp from "@agentclientprotocol/sdk";
import type { Chat, ChatOptions, Prompt } from "../app/chat/chat.ts";
import { typedPrompt } from "../app/chat/mentions.ts";
import type { Attachment } from "../core/message.ts";

/** What was typed, with a mention where the editor put a file or link. */
export function textOf(blocks: acp.ContentBlock[]): string {
  const piece = (block: acp.ContentBlock): string => {
    if (block.type === "text") return block.text;
    const uri = block.type === "resource" ? block.resource.uri : block.type === "resource_link" ? block.uri : undefined;
    return uri === undefined ? "" : `[${pathOf(uri) ?? uri}]`;
  };
  return blocks.map(piece).reduce((text, next) => text + (/\S$/.test(text) && /^\w/.test(next) ? " " : "") + next, "");
}

export async function promptOf(chat: Chat, blocks: acp.ContentBlock[]): Promise<Prompt> {
  const linked = blocks.flatMap((block) => (block.type === "resource_link" && pathOf(block.uri)) || []);
  const files = linked.filter((path) => chat.app.disk.stat(path)?.isDirectory() === false);
  const prompt = await typedPrompt(chat, textOf(blocks), files);
  return { ...prompt, attachments: [...(prompt.attachments ?? []), ...blocks.flatMap(embedded)] };
}

export function mcpSettings(servers: acp.McpServer[]): ChatOptions["mcpServers"] {
  const byName = (pairs: { name: string; value: string }[]): Record<string, string> =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  return Object.fromEntries(
    servers.map((server) => [
      server.name,
      "url" in server
        ? { url: server.url, headers: byName(server.headers) }
        : { command: server.command, args: server.args, env: byName(server.env) },
    ]),
  );
}

function embedded(block: acp.ContentBlock): Attachment[] {
  if (block.type === "image") return [{ name: "image", mime: block.mimeType, data: Buffer.from(block.data, "base64") }];
  if (block.type !== "resource") return [];
  const { resource } = block;
  const name = pathOf(resource.uri) ?? resource.uri;
  if ("text" in resource) return [{ name, mime: "text/plain", data: Buffer.from(resource.text) }];
  return [{ name, mime: resource.mimeType ?? "application/octet-stream", data: Buffer.from(resource.blob, "base64") }];
}

function pathOf(uri: string): string | undefined {
  return uri.startsWith("file:///") ? fileURLToPath(uri) : undefined;
}
