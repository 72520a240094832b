import { accessSync, constants } from "node:fs";
import { CoppiceError } from "../../core/errors.ts";
import { type FileChange, sameContent } from "../../core/files.ts";
import type { PreparedCall, ToolContext, ToolOutcome } from "../../core/tool.ts";
import { reasonToSkip } from "../capture/skip.ts";
import { MAX_OPEN_BYTES, readBytes, seenFile } from "../content.ts";
import { unifiedDiff } from "../diff.ts";
import { modeOf, replaceFile } from "../files.ts";
import type { WorkspaceOptions } from "../options.ts";
import { type Location, locate, locateWritable, lstat } from "../paths.ts";
import { childEnvironment, MASK, mask } from "../secrets.ts";
import { type Replacement, replaceText, rewrite } from "./replace.ts";

/** The file's content, if that is what the model last saw. */
function readSeen(location: Location, context: ToolContext): Buffer {
  const { path } = location;
  const data = readBytes(location, MAX_OPEN_BYTES);
  const hash = context.seen.get(path);
  if (!hash) throw new CoppiceError("tool", `${path} has not been read`, { hint: "Read it first." });
  if (hash !== seenFile(path, data).hash) {
    throw new CoppiceError("conflict", `${path} has changed since it was read`, { hint: "Read it again." });
  }
  return data;
}

function prepareChange(
  options: WorkspaceOptions,
  given: string,
  context: ToolContext,
  produce: (location: Location, old: Buffer | undefined) => Buffer,
): PreparedCall {
  const location = locateWritable(options, given);
  const { path, real } = location;
  if (locate(options, given).real !== real) {
    throw new CoppiceError("denied", `${path} is among installed packages that are only lent to this copy`, {
      hint: "Change it with a command.",
    });
  }
  const stats = lstat(real);
  const before = stats ? { mode: modeOf(stats), data: readSeen(location, context) } : null;
  if (before) accessSync(real, constants.W_OK);
  const after = { mode: before?.mode ?? "file", data: produce(location, before?.data) };
  if (
    before &&
    after.data.includes(MASK) &&
    !before.data.includes(MASK) &&
    mask(options, before.data.toString()).includes(MASK)
  ) {
    throw new CoppiceError("tool", `This would replace a key in ${path} with "${MASK}"`, {
      hint: "Edit around the key.",
    });
  }
  const change: FileChange = { path, before, after };
  const seen = [seenFile(path, after.data)];
  if (sameContent(before, after)) return { run: async () => ({ text: `${path} already has this content.`, seen }) };

  const run = async (): Promise<ToolOutcome> => {
    const skipped = location.sensitive
      ? "sensitive"
      : await reasonToSkip(options.root, childEnvironment(options), change);
    // Nothing is awaited between these checks and the write.
    const now = lstat(real);
    const unchanged = before
      ? now && sameContent(before, { mode: modeOf(now), data: readBytes(location, MAX_OPEN_BYTES) })
      : !now;
    if (!unchanged || locateWritable(options, given).real !== real) {
      throw new CoppiceError("conflict", `${path} has changed since this edit was proposed`, {
        hint: "Read it again.",
      });
    }
    replaceFile(options.root, path, after);
    const text = `${before ? "Updated" : "Created"} ${path}.`;
    return skipped ? { text, seen, notCaptured: [`${path}: ${skipped}`] } : { text, seen, changes: [change] };
  };
  return { permission: { action: "edit", target: path, diff: mask(options, unifiedDiff(change)) }, run };
}

export function prepareWrite(
  options: WorkspaceOptions,
  input: { path: string; content: string },
  context: ToolContext,
): PreparedCall {
  return prepareChange(options, input.path, context, ({ path }, old) =>
    old ? rewrite(path, old, input.content) : Buffer.from(input.content),
  );
}

export function prepareEdit(
  options: WorkspaceOptions,
  input: Replacement & { path: string },
  context: ToolContext,
): PreparedCall {
  return prepareChange(options, input.path, context, (location, old) =>
    replaceText(location.path, old ?? readBytes(location, MAX_OPEN_BYTES), input),
  );
}
