import { basename } from "node:path";
import { parse } from "yaml";
import * as z from "zod/mini";
import { CoppiceError } from "../core/errors.ts";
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
  const text = new TextDecoder().decode(data).replaceAll("\r\n", "\n");
  const match = FRONT_MATTER.exec(text);
  const [header = "", yaml = ""] = match?.index === 0 ? match : [];
  const { description = "", model, tools } = parseSettings(yaml, path);
  return {
    name: basename(path).slice(0, -".md".length).toLowerCase(),
    description,
    prompt: text.slice(header.length).trim(),
    model,
    tools: (typeof tools === "string" ? tools.split(/[\s,]+/) : tools)
      ?.filter(Boolean)
      .map((name) => name.toLowerCase()),
  };
}

function parseSettings(yaml: string, path: string): z.infer<typeof settings> {
  try {
    const entries = Object.entries(parse(yaml) ?? {});
    return settings.parse(Object.fromEntries(entries.map(([key, value]) => [key.toLowerCase(), value])));
  } catch (error) {
    const issue = error instanceof z.core.$ZodError ? error.issues[0] : undefined;
    const where = issue && "keys" in issue ? issue.keys : issue?.path;
    const reason = where ? `at ${where.join(", ")}` : (error as Error).message.split("\n")[0];
    throw new CoppiceError("config", `The front matter of ${path} is not valid (${reason})`, {
      hint: "It is YAML with `description`, `model`, and `tools` as a list of names.",
    });
  }
}
