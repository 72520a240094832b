import { oneLine, plural } from "../core/text.ts";
import { commitsBeyond } from "../store/git/difference.ts";
import type { Session } from "../store/session.ts";
import type { CopyMode } from "./state.ts";

const MOST_NAMED = 12;

/** What a first push of these sessions sends, for a person to judge. */
export function describeSessions(sessions: Iterable<Session>, mode: CopyMode | undefined): string {
  const parts = Array.from(sessions, (session) => {
    const { history, repository } = session;
    const files = new Set<string>();
    let messages = 0;
    let attachments = 0;
    for (const commit of commitsBeyond(repository.objects, session.tips())) {
      const { message, parents } = history.entry(commit);
      if (["user", "assistant", "tool"].includes(message.kind)) messages++;
      if (mode?.noFiles) continue;
      attachments += message.attachments?.length ?? 0;
      for (const { path } of history.changes(parents[0], commit)) files.add(path);
    }
    const branches = [...session.branches().keys()];
    return [
      mode?.redact ? session.id : `${session.id}  ${session.name()}`,
      `  ${plural(messages, "message")}, ${plural(attachments, "attachment")}`,
      `  ${plural(branches.length, "branch", "branches")}${named(branches)}`,
      `  ${plural(files.size, "file")}${named([...files].sort())}`,
    ].join("\n");
  });
  if (mode?.redact) parts.push("Secrets will be masked.");
  parts.push(
    mode?.noFiles
      ? "Files, attachments and the input and output of tools will be left out."
      : "Messages include the output of tools, and so the files that the model read.",
  );
  return parts.join("\n");
}

function named(names: string[]): string {
  const shown = names.slice(0, MOST_NAMED).map((name) => oneLine(name, 80));
  if (names.length > MOST_NAMED) shown.push(`and ${names.length - MOST_NAMED} more`);
  return names.length > 0 ? `: ${shown.join(", ")}` : "";
}
