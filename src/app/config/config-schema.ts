import { en } from "zod/locales";
import * as z from "zod/mini";
import { CoppiceError } from "../../core/errors.ts";

const text = z.optional(z.string());
const flag = z.optional(z.boolean());
const positive = z.optional(z.number().check(z.positive()));
const count = z.optional(z.int().check(z.minimum(0)));
const price = z.number().check(z.minimum(0));
const url = z.url({ protocol: /^https?$/ });
const texts = z.optional(z.array(z.string()));
const textsByName = z.optional(z.record(z.string(), z.string()));
const rules = z.optional(
  z.array(
    z
      .string()
      .check(z.trim(), z.regex(/^(read|edit|shell|tool)( .+)?$/, "a rule starts with read, edit, shell or tool")),
  ),
);

const provider = z.strictObject({
  baseUrl: z.optional(url),
  api: z.optional(z.enum(["responses", "chat"])),
  apiKey: text,
  apiKeyEnv: text,
  headers: textsByName,
});

const model = z.strictObject({
  contextWindow: positive,
  maxOutputTokens: positive,
  reasoningEffort: text,
  images: flag,
  price: z.optional(z.strictObject({ input: price, output: price, cached: z.optional(price) })),
});

const mcpServer = z.strictObject({
  /** Servers' own instructions often give it. `url` or `command` decides. */
  type: z.optional(z.enum(["stdio", "http"])),
  command: text,
  args: texts,
  env: textsByName,
  url: z.optional(url),
  headers: textsByName,
  waitSeconds: positive,
  timeoutSeconds: positive,
});

const schema = z.strictObject({
  model: text,
  agent: text,
  author: text,
  providers: z.optional(z.record(z.string(), provider)),
  models: z.optional(z.record(z.string(), model)),
  retries: count,
  idleTimeoutSeconds: positive,
  permissions: z.optional(z.strictObject({ allow: rules, deny: rules })),
  shellTimeoutSeconds: positive,
  sandbox: flag,
  maxSteps: positive,
  compactAt: z.optional(z.number().check(z.positive(), z.maximum(1))),
  verify: z.optional(z.strictObject({ command: z.string(), attempts: count, timeoutSeconds: positive })),
  mcpServers: z.optional(z.record(z.string(), mcpServer)),
  remotes: textsByName,
});

export type Config = z.infer<typeof schema>;

export function checkConfig(value: unknown, path: string): Config {
  const result = schema.safeParse(value, { error: en().localeError });
  if (result.success) return result.data;
  const problems = result.error.issues.map((issue) => `${issue.path.join(".") || "top level"}: ${issue.message}`);
  throw new CoppiceError("config", `${path} is not valid (${problems.join("; ")})`, {
    hint: "`coppice help config` lists the settings.",
  });
}
