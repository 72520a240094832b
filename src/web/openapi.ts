import * as z from "zod";
import manifest from "../../package.json" with { type: "json" };
import { GROUPS, loadCommand } from "../commands/registry.ts";
import { CancelRequest, ChatRequest, commandRequest, PermissionReply, SlashRequest } from "./requests.ts";

type Json = Record<string, unknown>;

const notices = z.array(z.string()).describe("What a shell would print to stderr");

const REPLIES = {
  Failure: z.object({
    error: z.object({ code: z.string(), message: z.string(), hint: z.string().optional() }),
    notices: notices.optional(),
  }),
  CommandReply: z.object({
    data: z.unknown().describe("What the command prints with --json"),
    text: z.string().describe("What it prints without"),
    failed: z.boolean().describe("Whether it would exit with 1"),
    notices,
    session: z.string().optional().describe("The session that it left off in"),
    draft: z.string().optional().describe("A prompt that it offers for editing"),
  }),
  Status: z.object({
    workspace: z.string(),
    session: z.string().nullable().describe("The current session; null if the next message starts one"),
    permissions: z
      .array(z.looseObject({ id: z.string(), session: z.string().optional(), action: z.string(), target: z.string() }))
      .describe("The requests that wait for an answer"),
  }),
  Cancelled: z.object({ cancelled: z.boolean().describe("Whether anything was under way") }),
  Answered: PermissionReply.pick({ answer: true }),
};

const TURN_EVENTS = `Each event's data is a JSON object whose \`type\` is the event's name: turn-start, text, \
reasoning, tool-start, tool-output, message, permission, retry, notice, turn-end or error.`;

/** Generated from the command definitions and from the schemas that check requests. */
export async function openApiDocument(): Promise<Json> {
  const stream = { description: TURN_EVENTS, content: { "text/event-stream": { schema: { type: "string" } } } };
  const parameters = [{ name: "id", in: "path", required: true, schema: { type: "string" } }];
  const paths: Json = {
    "/api/chat": { post: operation("chat", "Run one turn", stream, ChatRequest) },
    "/api/cancel": { post: operation("cancel", "Stop a session's turn or command", reply("Cancelled"), CancelRequest) },
    "/api/permissions/{id}": {
      post: { ...operation("permit", "Answer a permission request", reply("Answered"), PermissionReply), parameters },
    },
    "/api/status": { get: operation("status", "Tell the current session and what waits", reply("Status")) },
    "/api/slash": { post: operation("slash", "Run a command as typed", reply("CommandReply"), SlashRequest) },
  };
  for (const [group, table] of Object.entries(GROUPS)) {
    for (const name of Object.keys(table)) {
      const command = await loadCommand(name);
      if (command.surfaces?.includes("remote") === false) continue;
      const post = operation(`command-${name}`, command.summary, reply("CommandReply"), commandRequest(command));
      paths[`/api/commands/${name}`] = { post: { ...post, description: command.details, tags: [group] } };
    }
  }
  const schemas = Object.fromEntries(Object.entries(REPLIES).map(([name, schema]) => [name, jsonSchema(schema)]));
  return {
    openapi: "3.1.0",
    info: { title: "Coppice", description: manifest.description, version: manifest.version },
    security: [{ token: [] }],
    paths,
    components: { securitySchemes: { token: { type: "http", scheme: "bearer" } }, schemas },
  };
}

function operation(operationId: string, summary: string, success: Json, request?: z.ZodType): Json {
  const content = request && { "application/json": { schema: jsonSchema(request) } };
  return {
    operationId,
    summary,
    requestBody: request && { required: !request.safeParse({}).success, content },
    responses: { 200: success, default: reply("Failure", "The cause and its remedy") },
  };
}

function reply(name: keyof typeof REPLIES, description = "Done"): Json {
  return { description, content: { "application/json": { schema: { $ref: `#/components/schemas/${name}` } } } };
}

function jsonSchema(schema: z.ZodType): Json {
  return { ...z.toJSONSchema(schema, { io: "input" }), $schema: undefined };
}
