import type { JSX } from "preact";
import type { ViewMessage } from "../../app/view/data.ts";
import type { ToolCall } from "../../core/message.ts";
import { printable } from "../../core/text.ts";
import type { Activity, PendingPermission } from "../live-chat.ts";
import type { Desk } from "./desk.ts";
import { Diff } from "./diff.tsx";
import { Code } from "./highlight.tsx";
import { Markdown } from "./markdown.tsx";
import { Call, Thinking } from "./message.tsx";

const QUESTIONS: Record<PendingPermission["action"], string> = {
  read: "Read this file?",
  edit: "Make this change?",
  shell: "Run this command?",
  tool: "Use this tool?",
};

export function isSpoken({ kind }: ViewMessage): boolean {
  return kind === "assistant" || kind === "user";
}

/** The calls of the last reply that have no result yet. */
export function openCalls(messages: ViewMessage[]): ToolCall[] {
  const last = messages.findLastIndex(isSpoken);
  const answered = new Set(messages.slice(last + 1).map(({ call }) => call?.id));
  return messages[last]?.toolCalls?.filter(({ id }) => !answered.has(id)) ?? [];
}

/** A call is drawn with its result. These got none before the conversation went on, as after a crash or a checkout. */
export function Unanswered({ after }: { after: ViewMessage[] }): JSX.Element {
  return (
    <>
      {openCalls(after).map((call) => (
        <div key={call.id} class="message open-call">
          <Call call={call} />
          <span class="failure">no result</span>
        </div>
      ))}
    </>
  );
}

/** What is under way and not yet a commit. Of another process's turn, only the commits are known. */
export function UnderWay({
  activity,
  calls,
  busy,
}: {
  activity?: Activity;
  calls: ToolCall[];
  busy: boolean;
}): JSX.Element {
  const status = !activity
    ? "Working in another process"
    : activity.permissions.length > 0
      ? "Waiting for you"
      : (activity.status ?? "Working");
  return (
    <article class="message assistant under-way">
      {activity?.reasoning && <Thinking id="under way" text={activity.reasoning} />}
      {activity?.text && <Markdown text={activity.text} />}
      {calls.map((call) => (
        <div key={call.id} class="open-call">
          <Call call={call} />
        </div>
      ))}
      {activity?.output && <Code text={printable(activity.output)} />}
      {busy && (
        <p class="status" role="status">
          <span class="pulse" /> {status}
        </p>
      )}
    </article>
  );
}

/** Characters that would hide or reorder what is being agreed to are made visible. */
export function Permission({ request, desk }: { request: PendingPermission; desk: Desk }): JSX.Element {
  const { id, action, target, diff, detail, always } = request;
  return (
    <section class="permission" role="alert" aria-label="Permission request">
      <h2>{QUESTIONS[action]}</h2>
      <div class="asked">
        {diff ? (
          <Diff diff={printable(diff)} />
        ) : (
          <Code text={printable(target)} language={action === "shell" ? "bash" : ""} />
        )}
        {detail && <p class="plain">{printable(detail)}</p>}
      </div>
      <div class="choices">
        <button type="button" class="primary" onClick={() => desk.answer(id, "once")}>
          Allow
        </button>
        <button type="button" onClick={() => desk.answer(id, "always")}>
          Allow {action === "edit" || action === "shell" ? always : "it from now on"}
        </button>
        <button type="button" onClick={() => desk.answer(id, "deny")}>
          Deny
        </button>
      </div>
    </section>
  );
}
