import { CoppiceError } from "../../core/errors.ts";
import type { ToolSpec } from "../../core/tool.ts";

interface Parameter {
  type: "string" | "integer" | "number" | "boolean";
  description: string;
  minimum?: number;
}

export interface Spec extends ToolSpec {
  readOnly: boolean;
  parameters: { type: "object"; properties: Record<string, Parameter>; required: string[] };
}

function spec(
  name: string,
  readOnly: boolean,
  description: string,
  required: Record<string, Parameter>,
  optional: Record<string, Parameter> = {},
): Spec {
  const properties = { ...required, ...optional };
  return { name, readOnly, description, parameters: { type: "object", properties, required: Object.keys(required) } };
}

const text = (description: string): Parameter => ({ type: "string", description });
const flag = (description: string): Parameter => ({ type: "boolean", description });
const count = (description: string): Parameter => ({ type: "integer", description, minimum: 0 });
const path = text("Path relative to the workspace");

// These bytes open every request, so nothing in them may depend on the machine or the moment.
export const READ: Spec = spec(
  "read",
  true,
  "Read a text file (with line numbers, up to 2000 lines a call), view an image, or list a folder.",
  { path },
  { offset: count("First line to show, from 1"), limit: count("Number of lines to show") },
);

export const WRITE: Spec = spec(
  "write",
  false,
  "Create a file and its folders, or replace a whole file that you have read. Prefer edit for changing a part.",
  { path, content: text("The complete content") },
);

export const EDIT: Spec = spec(
  "edit",
  false,
  "Replace exact text in a file that you have read. Leave out the line numbers that read shows. Line ends are kept.",
  {
    path,
    old_string: text("Text to replace, with enough context to occur only once"),
    new_string: text("Its replacement"),
  },
  { replace_all: flag("Replace every occurrence") },
);

export const SHELL: Spec = spec(
  "shell",
  false,
  "Run a bash command. Each call starts in the workspace, with no terminal or input. Long output is cut in the middle.",
  { command: text("The command") },
  {
    timeout: {
      type: "number",
      description: "Seconds until it is killed, if it needs more than two minutes",
      minimum: 0,
    },
  },
);

export const GREP: Spec = spec(
  "grep",
  true,
  "Search file contents and show path:line:text. Skips ignored, binary and sensitive files.",
  { pattern: text("Regular expression, in ripgrep's syntax") },
  {
    path: text("File or folder to search; default: the workspace"),
    glob: text("Only files that match, such as *.ts or src/**/*.{js,css}"),
    ignore_case: flag("Ignore letter case"),
    literal: flag("Take the pattern as plain text"),
    context: count("Lines to show around each match"),
  },
);

export const GLOB: Spec = spec(
  "glob",
  true,
  "List the files that match a pattern. Skips ignored files.",
  { pattern: text("Such as src/**/*.ts; without a slash it matches names at any depth") },
  { path: text("Folder to search; default: the workspace") },
);

/** Checks a model's arguments against the spec. Models often send null for one they mean to leave out. */
export function checkArguments({ name, parameters }: Spec, input: unknown): Record<string, unknown> {
  const checked: Record<string, unknown> = {};
  for (const [key, { type, minimum }] of Object.entries(parameters.properties)) {
    const value = (input as Record<string, unknown> | null | undefined)?.[key] ?? undefined;
    if (value === undefined && !parameters.required.includes(key)) continue;
    const fits = type === "integer" ? Number.isInteger(value) : typeof value === type;
    if (!fits || (minimum !== undefined && Number(value) < minimum)) {
      const wanted = `${type === "integer" ? "an" : "a"} ${type}${minimum === undefined ? "" : ` of at least ${minimum}`}`;
      throw new CoppiceError("usage", `${name} needs "${key}" as ${wanted}`, {
        hint: `Its arguments are: ${Object.keys(parameters.properties).join(", ")}.`,
      });
    }
    checked[key] = value;
  }
  return checked;
}
