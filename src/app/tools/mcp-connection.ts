import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { type CallToolResult, type Tool, ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { CoppiceError } from "../../core/errors.ts";
import { oneLine } from "../../core/text.ts";
import { bestEffort } from "../../store/disk.ts";
import type { Config } from "../config/config-schema.ts";
import { VERSION } from "../version.ts";

export type McpServerSettings = NonNullable<Config["mcpServers"]>[string];

const CALL_TIMEOUT_SECONDS = 120;
const MOST_TOOLS = 500;
const GOODBYE_MS = 200;

/** One MCP server. It connects on first use, and again after the connection was lost. */
export class McpConnection {
  readonly #settings: McpServerSettings;
  readonly #folder: string;
  readonly #onToolsChanged: () => void;
  #client: Promise<Client> | undefined;
  #transport: Transport | undefined;
  #lastWords = "";

  constructor(settings: McpServerSettings, folder: string, onToolsChanged: () => void) {
    this.#settings = settings;
    this.#folder = folder;
    this.#onToolsChanged = onToolsChanged;
  }

  /** Sorted, so that requests keep their prefix. */
  async listTools(): Promise<Tool[]> {
    const client = await this.#connected();
    const tools: Tool[] = [];
    let cursor: string | undefined;
    for (let page = 0; page === 0 || cursor; page++) {
      const listed = await client.listTools({ cursor });
      tools.push(...listed.tools);
      if (Math.max(tools.length, page) > MOST_TOOLS)
        throw new CoppiceError("limit", `It offers over ${MOST_TOOLS} tools`);
      cursor = listed.nextCursor;
    }
    return tools.sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  async call(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    const timeout = (this.#settings.timeoutSeconds ?? CALL_TIMEOUT_SECONDS) * 1000;
    const client = await this.#connected(signal);
    try {
      return (await client.callTool({ name, arguments: input }, undefined, { signal, timeout })) as CallToolResult;
    } catch (error) {
      // An HTTP server that was restarted has forgotten this client. The call is not repeated: it may have run.
      if (this.#settings.url && !signal.aborted) await this.close();
      throw error;
    }
  }

  /** The SDK would give a stuck server four seconds, during which the user could not leave. */
  async close(): Promise<void> {
    const transport = this.#transport;
    const pid = transport instanceof StdioClientTransport ? transport.pid : null;
    const impatience = setTimeout(() => pid && bestEffort(() => process.kill(pid)), GOODBYE_MS);
    await transport?.close();
    clearTimeout(impatience);
  }

  #connected(signal?: AbortSignal): Promise<Client> {
    this.#client ??= this.#connect(signal).catch((error: Error) => {
      this.#client = undefined;
      const cause = (error.cause as Error | undefined)?.message || oneLine(this.#lastWords, 300);
      throw new CoppiceError("tool", cause ? `${error.message} (${cause})` : error.message, {
        hint: "Check its entry under mcpServers in the config.",
      });
    });
    return this.#client;
  }

  async #connect(signal?: AbortSignal): Promise<Client> {
    const client = new Client({ name: "coppice", version: VERSION });
    client.setNotificationHandler(ToolListChangedNotificationSchema, this.#onToolsChanged);
    client.onclose = (): void => {
      this.#client = undefined;
    };
    this.#transport = await this.#open();
    await client.connect(this.#transport, { signal });
    return client;
  }

  async #open(): Promise<Transport> {
    const { command, args, env, url, headers } = this.#settings;
    if (url) {
      const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
      // A redirect would take the headers, and any key in them, elsewhere.
      return new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers, redirect: "error" } });
    }
    if (!command) throw new Error("It has neither a command nor a url");
    // The SDK passes on only HOME, PATH and the like, so no API key reaches the server unless `env` gives it.
    const transport = new StdioClientTransport({ command, args, env, cwd: this.#folder, stderr: "pipe" });
    transport.stderr?.on("data", (chunk: Buffer) => {
      this.#lastWords = (this.#lastWords + chunk.toString()).slice(-300);
    });
    return transport;
  }
}
