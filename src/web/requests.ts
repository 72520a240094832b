// What each endpoint takes. The same schemas check a request and describe it in the OpenAPI document.
import type { Context } from "hono";
import * as z from "zod";
import type { Argument, Command, Option } from "../commands/command.ts";
import { CoppiceError } from "../core/errors.ts";

const session = z.string().optional().describe("An id, id prefix or name; by default the server's current session");
const sessionless = z.boolean().optional().describe("Run it as in a chat that has no session yet");
const yes = z.boolean().default(false).describe("Agree to confirmations, and allow the model's edits and commands");

export const ChatRequest = z
  .strictObject({
    message: z.string().describe("The prompt"),
    session,
    new: z.boolean().optional().describe("Start a session, which becomes the current one"),
    agent: z.string().optional().describe("The agent for this turn only"),
    model: z.string().optional().describe("The model for this turn only, as provider/model"),
    mentions: z.boolean().optional().describe("Read `@path` and `@agent` in the message, as the chat does"),
  })
  .refine((body) => !body.new || body.session === undefined, "Give `session` or `new`, not both");

export const CancelRequest = z.strictObject({ session });

export const PermissionReply = z.strictObject({
  answer: z.enum(["once", "always", "deny"]).describe("`always` covers what the request's `always` says"),
  reason: z.string().optional().describe("With `deny`: what the model is told"),
});

export const SlashRequest = z.strictObject({
  line: z.string().describe("As typed in the chat, such as `/rename Parser fix`"),
  session,
  new: sessionless,
  yes,
});

/** A command's arguments and options by name. It gives the same values as the shell's parser. */
export function commandRequest(command: Command): z.ZodType<Record<string, unknown>> {
  const fields = [
    ...Object.entries(command.arguments ?? {}).map(([key, one]) => [key, argumentField(one).describe(one.describe)]),
    ...Object.entries(command.options ?? {}).map(([key, one]) => [key, optionField(one).describe(one.describe)]),
  ];
  return z.strictObject({ session, new: sessionless, yes, ...Object.fromEntries(fields) });
}

function argumentField({ optional, rest }: Argument): z.ZodType {
  if (rest === "list") return optional ? z.array(z.string()).default([]) : z.array(z.string()).min(1);
  return optional ? z.string().optional() : z.string();
}

function optionField({ type }: Option): z.ZodType {
  if (type === "flag") return z.boolean().default(false);
  if (type === "list") return z.array(z.string()).default([]);
  return type === "number" ? z.number().nonnegative().optional() : z.string().optional();
}

/** No body counts as `{}`. */
export async function readBody<T>(c: Context, schema: z.ZodType<T>): Promise<T> {
  const text = await c.req.text();
  let json: unknown;
  try {
    json = JSON.parse(text.trim() || "{}");
  } catch (error) {
    throw new CoppiceError("usage", `The body is not JSON: ${(error as Error).message}`, { hint: "Send one object." });
  }
  return checked(json, schema);
}

export function checked<T>(value: unknown, schema: z.ZodType<T>): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues.slice(0, 5).map(({ path, message }) => [...path, message].join(": "));
  throw new CoppiceError("usage", problems.join("; "), { hint: "/api/openapi.json describes each request." });
}
