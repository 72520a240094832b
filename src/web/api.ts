import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import type { Command, FrontEnds } from "../commands/command.ts";
import { parseLine, type Values } from "../commands/parse.ts";
import { isCommand, loadCommand } from "../commands/registry.ts";
import { runCommand, splitSlashLine } from "../commands/run.ts";
import { forTerminal } from "../commands/style.ts";
import { CoppiceError } from "../core/errors.ts";
import type { Chats, Target } from "./chats.ts";
import { failure } from "./failure.ts";
import type { Client } from "./live-chat.ts";
import { CancelRequest, ChatRequest, commandRequest, PermissionReply, readBody, SlashRequest } from "./requests.ts";
import { streamTurn } from "./turn-stream.ts";

/** Those that move a session's position. Others that stop a terminal's run, such as `fork`, only take its chat elsewhere. */
const INTERRUPTING = ["undo", "redo", "rewind", "checkout", "merge", "cherry-pick", "compact", "reset", "delete"];

export interface CommandReply<T = unknown> {
  /** What `--json` prints, or null. */
  data: T;
  /** What a person would read. */
  text: string;
  failed: boolean;
  notices: string[];
  /** Where the command left off, which after `fork` or `new` is not where it began. */
  session?: string;
  /** A prompt that is offered for editing. */
  draft?: string;
}

/** The public API, which `openapi.ts` describes. */
export function apiRoutes(chats: Chats, frontEnds: FrontEnds): Hono<{ Bindings: HttpBindings }> {
  const api = new Hono<{ Bindings: HttpBindings }>();

  api.post("/chat", async (c) => {
    const { message, agent, model, mentions, ...target } = await readBody(c, ChatRequest);
    const stream = await streamTurn(c.env.outgoing, (client) =>
      chats.turn(target, client, async (chat) => {
        const typed = mentions ? await (await import("../app/chat/mentions.ts")).typedPrompt(chat, message) : undefined;
        return { text: message, ...typed, agent: agent ?? typed?.agent, model };
      }),
    );
    return c.body(stream, 200, { "Content-Type": "text/event-stream", "Transfer-Encoding": "chunked" });
  });

  api.post("/cancel", async (c) => c.json({ cancelled: await chats.cancel(await readBody(c, CancelRequest)) }));

  api.post("/permissions/:id", async (c) => {
    const { answer, reason } = await readBody(c, PermissionReply);
    chats.answer(c.req.param("id"), answer === "deny" ? { allow: false, reason } : { allow: answer });
    return c.json({ answer });
  });

  api.get("/status", (c) => {
    const { workspace } = chats.app;
    return c.json({ workspace, session: chats.current() ?? null, permissions: chats.waitingPermissions() });
  });

  api.post("/commands/:name", async (c) => {
    const name = c.req.param("name");
    const command = await loadCommand(name).catch((error: unknown) => {
      if (isCommand(name) || !(error instanceof CoppiceError)) throw error;
      throw new CoppiceError("not-found", error.message, { hint: error.hint });
    });
    const input = await readBody(c, commandRequest(command));
    return run(c, name, command, input, { new: Boolean(input.new) });
  });

  api.post("/slash", async (c) => {
    const { line, yes, ...open } = await readBody(c, SlashRequest);
    const typed = splitSlashLine(line);
    if (!typed) throw new CoppiceError("usage", "The line is not a /command", { hint: "Send prompts to /api/chat." });
    const command = await loadCommand(typed.name);
    const input = await parseLine(typed.name, command, typed.rest);
    return run(c, typed.name, command, { ...input, yes: yes || input.yes }, open);
  });

  api.get("/openapi.json", async (c) => c.json(await (await import("./openapi.ts")).openApiDocument()));

  /** `open` is the session that the chat has open, where the input names none. */
  async function run(c: Context, name: string, command: Command, input: Values, open: Target = {}): Promise<Response> {
    const notices: string[] = [];
    let draft: string | undefined;
    const client: Client = {
      isListening: () => false,
      send(event) {
        if (event.type === "notice") notices.push(forTerminal(String(event.text), false));
        if (event.type === "turn-end" && event.error) notices.push(String(event.error));
        if (event.type === "moved") draft = event.draft as string | undefined;
      },
    };
    const target = { ...open, session: (input.session as string | undefined) ?? open.session, yes: Boolean(input.yes) };
    return chats
      .command({ ...target, interrupts: INTERRUPTING.includes(name) }, client, async (chat, signal) => {
        const result = await runCommand({ chat, surface: "remote", frontEnds, signal }, name, command, input);
        const { data = null, failed } = result;
        const text = forTerminal(result.render(), false);
        return c.json({ data, text, failed, notices, session: chat.session?.id, draft } as CommandReply<null>);
      })
      .catch((error: unknown) => failure(c, error, { notices }));
  }

  return api;
}
