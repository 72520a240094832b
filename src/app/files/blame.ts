import { diffArrays } from "diff";
import { CoppiceError } from "../../core/errors.ts";
import type { FileContent } from "../../core/files.ts";
import { describeCall } from "../../core/headline.ts";
import { type Entry, isKind } from "../../core/message.ts";
import { oneLine } from "../../core/text.ts";
import type { Session } from "../../store/session.ts";
import { isBinary } from "../../workspace/files.ts";
import { isByAgent, recordedChanges } from "./file-history.ts";

/** The message that wrote a line, and what led to it. */
export interface Origin {
  session: string;
  /** The tool result whose diff has the line. */
  commit: string;
  /** As a person would name it: `edit src/main.ts`. */
  call: string;
  model?: string;
  prompt?: { commit: string; text: string };
  /** The reply that made the call or, if that said nothing, the turn's last words. */
  reply?: { commit: string; text: string };
}

export interface BlamedLine {
  line: number;
  text: string;
  /** Null for a line that the agent did not write. */
  origin: Origin | null;
}

interface Version {
  lines: string[];
  writers: (Entry | undefined)[];
}

const NO_FILE: Version = { lines: [], writers: [] };

/** Who wrote each line of `current`. The first session that wrote a line has it. */
export function blameLines(sessions: Iterable<Session>, path: string, current: FileContent): BlamedLine[] {
  if (isBinary(current.data))
    throw new CoppiceError("usage", `${path} is binary, so it has no lines`, { hint: "Name a text file." });
  const blamed = linesOf(current).map((text, at): BlamedLine => ({ line: at + 1, text, origin: null }));
  for (const session of sessions) {
    const conversation = session.history.conversation(session.head);
    const origins = new Map<Entry, Origin>();
    const { writers } = latestVersion(session, conversation, path, current);
    for (const [at, line] of blamed.entries()) {
      const writer = writers[at];
      if (!writer || line.origin) continue;
      line.origin = origins.get(writer) ?? originOf(session, conversation, writer);
      origins.set(writer, line.origin);
    }
  }
  return blamed;
}

/** Follows the file through every recorded change, and through moves, to what is on disk. */
function latestVersion({ history }: Session, conversation: Entry[], path: string, current: FileContent): Version {
  const changes = recordedChanges(history, conversation);
  const follow = (name: string, end: number): Version => {
    const earlier = new Map<string, Version>();
    let version = NO_FILE;
    for (const [at, { path: changed, before, after, entry }] of changes.slice(0, end).entries()) {
      if (changed !== name) continue;
      const moved = before
        ? -1
        : changes.findIndex((other) => other.entry === entry && !other.after && other.before?.blob === after?.blob);
      const source = changes[moved];
      if (!after) version = NO_FILE;
      else if (source) version = follow(source.path, Math.min(at, moved));
      else if (isByAgent(entry)) version = advance(version, after, entry);
      // A restore brings back an earlier version whole, with those who wrote it.
      else version = earlier.get(after.blob) ?? advance(version, after, undefined);
      if (after) earlier.set(after.blob, version);
    }
    return version;
  };
  return advance(follow(path, changes.length), current, undefined);
}

/** An editor's change of line endings or BOM rewrites no line. */
function linesOf({ data }: FileContent): string[] {
  const lines = new TextDecoder().decode(data).split(/\r?\n/);
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}

function advance(old: Version, content: FileContent, writer: Entry | undefined): Version {
  const lines = linesOf(content);
  const writers: Version["writers"] = lines.map(() => writer);
  // Lines that only one side has cannot match, and leaving them out keeps a rewrite cheap.
  const shared = (own: string[], other: Set<string>): number[] =>
    [...own.keys()].filter((at) => other.has(own[at] ?? ""));
  const [from, to] = [shared(old.lines, new Set(lines)), shared(lines, new Set(old.lines))];
  const parts = diffArrays(
    from.map((at) => old.lines[at]),
    to.map((at) => lines[at]),
    { timeout: 2000 },
  );
  if (!parts) {
    // Too thoroughly reordered to align: a line goes to whoever wrote that text.
    const byText = new Map(old.lines.map((line, at) => [line, old.writers[at]]));
    return { lines, writers: lines.map((line) => (byText.has(line) ? byText.get(line) : writer)) };
  }
  let [left, right] = [0, 0];
  for (const { added, removed, count } of parts) {
    if (!added && !removed)
      for (let step = 0; step < count; step++) writers[to[right + step] ?? 0] = old.writers[from[left + step] ?? 0];
    if (!added) left += count;
    if (!removed) right += count;
  }
  return { lines, writers };
}

function originOf(session: Session, conversation: Entry[], writer: Entry): Origin {
  const at = conversation.indexOf(writer);
  const [earlier, later] = [conversation.slice(0, at), conversation.slice(at)];
  const caller = earlier.findLast((entry) => isKind(entry, "assistant"));
  const end = later.findIndex((entry) => isKind(entry, "user"));
  const closing = later
    .slice(0, end < 0 ? undefined : end)
    .findLast(({ message }) => message.kind === "assistant" && message.text);
  const call = caller?.message.toolCalls?.find(({ id }) => isKind(writer, "tool") && id === writer.message.callId);
  const quote = (entry: Entry | undefined): Origin["prompt"] =>
    entry && { commit: entry.commit, text: entry.message.text };
  return {
    session: session.id,
    commit: writer.commit,
    call: oneLine(
      call ? describeCall(call) : writer.message.kind === "tool" ? writer.message.tool : "the verify command",
      200,
    ),
    model: caller?.message.model,
    prompt: quote(earlier.findLast((entry) => isKind(entry, "user"))),
    reply: quote(caller?.message.text.trim() ? caller : (closing ?? caller)),
  };
}
