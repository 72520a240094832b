import type { CallToolResult, Tool as ListedTool } from "@modelcontextprotocol/sdk/types.js";
import { CoppiceError, describeError } from "../../core/errors.ts";
import type { Attachment } from "../../core/message.ts";
import type { Tool, ToolOutcome } from "../../core/tool.ts";
import { sha1 } from "../../store/git/object.ts";
import { MAX_STORED_BYTES, type WorkspaceOptions } from "../../workspace/options.ts";
import { mask } from "../../workspace/secrets.ts";
import { Output } from "../../workspace/shell/output.ts";
import type { McpConnection } from "./mcp-connection.ts";

/** A server's tool as one of ours. It always asks: a server's own word that it only reads is not taken. */
export function mcpTool(
  server: string,
  listed: ListedTool,
  connection: McpConnection,
  options: WorkspaceOptions,
): Tool {
  const name = validName(`mcp__${server}__${listed.name}`);
  return {
    name,
    description: listed.description ?? listed.name,
    parameters: { properties: {}, ...listed.inputSchema },
    readOnly: false,
    prepare: async (input, { signal }) => ({
      permission: { action: "tool", target: name, detail: JSON.stringify(input, null, 2) },
      run: () =>
        connection.call(listed.name, input as Record<string, unknown>, signal).then(
          (result) => outcomeOf(result, options),
          (error: unknown) => Promise.reject(new CoppiceError("tool", mask(options, describeError(error)))),
        ),
    }),
  };
}

/** Providers take 64 letters, digits, `_` and `-`. A name that had to change gets a hash, to stay unique. */
function validName(name: string): string {
  return /^[\w-]{1,64}$/.test(name) ? name : `${name.replace(/[^\w-]/g, "_").slice(0, 57)}_${sha1(name).slice(0, 6)}`;
}

function outcomeOf({ content, structuredContent, isError }: CallToolResult, options: WorkspaceOptions): ToolOutcome {
  const images: Attachment[] = [];
  const parts = content.map((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "resource" && "text" in part.resource) return part.resource.text;
    if (part.type === "resource_link") return `${part.name}: ${part.uri}`;
    if (part.type !== "image" || Buffer.byteLength(part.data, "base64") > MAX_STORED_BYTES)
      return `[${part.type} left out]`;
    images.push({ name: "image", mime: part.mimeType, data: Buffer.from(part.data, "base64") });
    return "[image]";
  });
  const output = new Output();
  output.add(mask(options, parts.join("\n") || (JSON.stringify(structuredContent) ?? "")));
  const { text, attachments = [] } = output.finish();
  return { text, attachments: [...images, ...attachments], failure: isError ? "error" : undefined };
}
