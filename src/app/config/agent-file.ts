import { basename } from "node:path";
import { parse } from "yaml";
import * as z from "zod/mini";
import { CoppiceError } from "../../core/errors.ts";
import type { Agent } from "./agents.ts";

const FRONT_MATTER = /^\s*---[ \t]*\n(.*?)^---[ \t]*$/ms;

/** Strict, because a misspelt `tools` would silently give an agent all of them. */
const settings = z.strictObject({
  name: z.optional(z.string()),
  description: z.optional(z.string()),
  model: z.optional(z.string()),
  tools: z.optional(z.union([z.string(), z.array(z.string())])),
});

/** A Markdown file: the prompt, after optional YAML front matter. The agent is named after the file. */
export function parseAgentFile(path: string, data: Uint8Array | undefined): Agent {
  const name = basename(path).slice(0, -".md".length).toLowerCase();
  try {
    return { name, ...parseText(new TextDecoder().decode(data).replaceAll("\r\n", "\n")) };
  } catch (error) {
    const issue = (error as Partial<z.core.$ZodError>).issues?.[0];
    const where = issue && "keys" in issue ? issue.keys : issue?.path;
    const reason = where ? `at ${where.join(", ")}` : (error as Error).message.split("\n")[0];
    const problem = new CoppiceError("config", `${path} is not valid (${reason})`, {
      hint: "It is UTF-8, and between two lines of --- it has YAML with `description`, `model` and `tools`.",
    });
    return { name, description: problem.message, prompt: "", problem };
  }
}

/** Front matter that went unnoticed would give the agent every tool, so whatever hides it is an error. */
function parseText(text: string): Omit<Agent, "name"> {
  if (text.includes("\0")) throw new Error("it is not UTF-8 text");
  const match = FRONT_MATTER.exec(text);
  const [header = "", yaml = ""] = match?.index === 0 ? match : [];
  if (!header && /^\s*---/.test(text)) throw new Error("its front matter does not end");
  const entries = Object.entries(parse(yaml) ?? {}).map(([key, value]) => [key.toLowerCase(), value]);
  const { description = "", model, tools } = settings.parse(Object.fromEntries(entries));
  return {
    description,
    prompt: text.slice(header.length).trim(),
    model,
    tools: (typeof tools === "string" ? tools.split(/[\s,]+/) : tools)
      ?.filter(Boolean)
      .map((name) => name.toLowerCase()),
  };
}
