import { readdirSync } from "node:fs";
import { CoppiceError } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import type { PreparedCall, ToolOutcome } from "../../core/tool.ts";
import { MAX_OPEN_BYTES, openForModel, statExisting } from "../content.ts";
import type { WorkspaceOptions } from "../options.ts";
import { type Location, locate } from "../paths.ts";

const MAX_LINES = 2000;
const MAX_LINE_LENGTH = 2000;
export const MAX_RESULT_LENGTH = 50_000;

/** A call that reads `path`, and asks first if that is sensitive or outside the workspace. */
export function prepareReading(
  options: WorkspaceOptions,
  path: string,
  read: (location: Location) => Promise<ToolOutcome>,
): PreparedCall {
  const location = locate(options, path);
  const run = async (): Promise<ToolOutcome> => {
    if (locate(options, path).real === location.real) return read(location);
    throw new CoppiceError("conflict", `${path} now leads to another file`, { hint: "Try again." });
  };
  if (location.inside && !location.sensitive) return { run };
  const detail = location.sensitive ? "It may hold keys or passwords." : "It is outside the workspace.";
  return { permission: { action: "read", target: location.path, detail }, run };
}

function page(text: string, first: number, limit: number, numbered: boolean): string {
  const shown: string[] = [];
  let length = 0;
  let total = 0;
  for (let start = 0; start < text.length; ) {
    const end = text.indexOf("\n", start) + 1 || text.length;
    if (++total >= first && shown.length < limit && length < MAX_RESULT_LENGTH) {
      let line = text.slice(start, end).replace(/\r?\n$/, "");
      if (line.length > MAX_LINE_LENGTH) {
        line = `${line.slice(0, MAX_LINE_LENGTH).toWellFormed()} [${line.length - MAX_LINE_LENGTH} more characters]`;
      }
      shown.push(numbered ? `${total}\t${line}` : line);
      length += line.length;
    }
    start = end;
  }
  if (total === 0) return "[empty]";
  if (first > total) {
    throw new CoppiceError("usage", `There is no line ${first}, only ${plural(total, "line")}`, {
      hint: "Use a lower offset.",
    });
  }
  const last = first + shown.length - 1;
  if (last < total) shown.push(`[Lines ${first}-${last} of ${total}. Continue with offset ${last + 1}.]`);
  return shown.join("\n");
}

export function prepareRead(
  options: WorkspaceOptions,
  input: { path: string; offset?: number; limit?: number },
): PreparedCall {
  const first = input.offset || 1;
  const limit = Math.min(input.limit || MAX_LINES, MAX_LINES);
  return prepareReading(options, input.path, async (location) => {
    if (statExisting(location).isDirectory()) {
      const names = readdirSync(location.real, { withFileTypes: true }).map(
        (entry) => entry.name + (entry.isDirectory() ? "/" : ""),
      );
      return { text: page(names.sort().join("\n"), first, limit, false) };
    }
    const { seen, text, image } = openForModel(options, location, MAX_OPEN_BYTES);
    const outcome = image ? { text, attachments: [image] } : { text: page(text, first, limit, true) };
    return location.inside ? { ...outcome, seen: [seen] } : outcome;
  });
}
