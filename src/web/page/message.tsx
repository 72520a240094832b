import type { ComponentChildren, JSX } from "preact";
import { useContext, useState } from "preact/hooks";
import type { ViewMessage } from "../../app/view/data.ts";
import { formatCost, formatDuration, formatTokens } from "../../commands/quantities.ts";
import { describeCall } from "../../core/headline.ts";
import type { Kind, ToolCall } from "../../core/message.ts";
import { oneLine, printable, shortId } from "../../core/text.ts";
import { Attachments } from "./attachments.tsx";
import { Diff, DiffStat } from "./diff.tsx";
import { Fold } from "./fold.tsx";
import { Code } from "./highlight.tsx";
import { Icon } from "./icons.tsx";
import { Markdown } from "./markdown.tsx";
import { hrefOf } from "./route.ts";
import { Shown } from "./shown.ts";

const TITLES: Partial<Record<Kind, string>> = { checkpoint: "Checkpoint", approval: "Approved", merge: "Merged" };
const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const TIME_TODAY = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

function formatTime(time: number): string {
  const date = new Date(time);
  if (Number.isNaN(date.getTime())) return "";
  return (date.toDateString() === new Date().toDateString() ? TIME_TODAY : TIME).format(date);
}

interface Props {
  message: ViewMessage;
  /** Offers the rest of a clipped message. */
  rest: ComponentChildren;
}

export function Message({ message: given }: { message: ViewMessage }): JSX.Element | null {
  const { source, desk } = useContext(Shown);
  const [whole, setWhole] = useState<ViewMessage>();
  const message = whole ?? given;
  const { kind, commit } = message;
  const showAll = (): void => void source.whole(commit).then(setWhole, (error: unknown) => desk?.fail(error));
  const rest = message.clipped && (
    <button type="button" onClick={showAll}>
      Show all of it
    </button>
  );
  if (kind === "files") return null;
  const View = kind === "user" ? Prompt : kind === "assistant" ? Reply : kind === "tool" ? ToolResult : Aside;
  return (
    <article class={`message ${kind}`} data-commit={commit}>
      <View message={message} rest={rest} />
    </article>
  );
}

function Prompt({ message, rest }: Props): JSX.Element {
  const { id, desk } = useContext(Shown);
  const { commit, speaker, time, text } = message;
  return (
    <>
      <header>
        <strong>{speaker ?? "You"}</strong>
        <time>{formatTime(time)}</time>
        <code class="commit" title={commit}>
          {shortId(commit)}
        </code>
        {desk && (
          <span class="actions">
            <button
              type="button"
              title="Edit this prompt, on a new branch"
              onClick={() => desk.run(id, `/rewind ${commit}`, { quiet: true })}
            >
              <Icon name="rewind" /> Rewind
            </button>
            <button
              type="button"
              title="Edit this prompt, in a new session"
              onClick={() => desk.run(id, `/fork --before ${commit}`, { quiet: true })}
            >
              <Icon name="graph" /> Fork
            </button>
          </span>
        )}
      </header>
      {text.includes("```") ? <Markdown text={text} /> : <div class="plain">{text}</div>}
      {rest}
      <Attachments message={message} />
    </>
  );
}

function Reply({ message, rest }: Props): JSX.Element {
  const { commit, text, reasoning, warning, speaker, context, cost, durationMs, isStep } = message;
  const figures = [
    speaker,
    context !== undefined && `${formatTokens(context)} in context`,
    cost !== undefined && formatCost(cost),
    durationMs !== undefined && formatDuration(durationMs),
  ];
  return (
    <>
      {reasoning && <Thinking id={commit} text={reasoning} />}
      {text && <Markdown text={text} />}
      {rest}
      <Attachments message={message} />
      {warning && <p class="warning">{warning}</p>}
      {!isStep && <footer>{figures.filter(Boolean).join(" · ")}</footer>}
    </>
  );
}

export function Thinking({ id, text }: { id: string; text: string }): JSX.Element {
  return (
    <Fold id={id} summary={<CallName name="thinking" target={text} />}>
      {() => <Markdown text={text} />}
    </Fold>
  );
}

function ToolResult({ message, rest }: Props): JSX.Element {
  const { commit, call, text, diff, failure, warning, durationMs = 0 } = message;
  const summary = (
    <>
      {call && <Call call={call} />}
      {diff && <DiffStat diff={diff} />}
      {failure && <span class="failure">{failure}</span>}
      {durationMs >= 1000 && <span class="stat">{formatDuration(durationMs)}</span>}
    </>
  );
  return (
    <>
      <Fold id={commit} summary={summary}>
        {() => (
          <>
            {call && !(diff && ["edit", "write"].includes(call.name)) && <Arguments call={call} />}
            {diff && <Diff diff={diff} />}
            {text && <Code text={printable(text)} />}
            {rest}
            <Relative message={message} />
          </>
        )}
      </Fold>
      {warning && <p class="warning">{warning}</p>}
      <Attachments message={message} />
    </>
  );
}

export function Call({ call }: { call: ToolCall }): JSX.Element {
  return <CallName name={call.name} target={describeCall(call).slice(call.name.length)} />;
}

function CallName({ name, target }: { name: string; target: string }): JSX.Element {
  return (
    <>
      <span class="name">{name}</span>
      <span class="target">{oneLine(target, 200)}</span>
    </>
  );
}

function Arguments({ call }: { call: ToolCall }): JSX.Element | null {
  try {
    const input = JSON.parse(call.arguments);
    if (typeof input.command === "string") return <Code text={input.command} language="bash" />;
    return <Code text={JSON.stringify(input, null, 2)} language="json" />;
  } catch {
    return call.arguments ? <Code text={call.arguments} /> : null;
  }
}

/** Whatever is neither said nor done by a tool: checkpoints, merges, settings, where the session began. */
function Aside({ message, rest }: Props): JSX.Element {
  const { commit, kind, event, text, diff, failure, warning } = message;
  if (kind === "session" || kind === "origin") {
    return (
      <p class="divider">
        {kind === "session" ? `Started ${formatTime(message.time)}` : message.label} <Relative message={message} />
      </p>
    );
  }
  const summary = (
    <>
      <CallName name={TITLES[kind] ?? event ?? kind} target={text} />
      {diff && <DiffStat diff={diff} />}
      {failure && <span class="failure">failed</span>}
    </>
  );
  return (
    <Fold id={commit} summary={summary}>
      {() => (
        <>
          {kind === "event" ? <Code text={printable(text)} /> : <Markdown text={text} />}
          {diff && <Diff diff={diff} />}
          {rest}
          {warning && <p class="warning">{warning}</p>}
          <Attachments message={message} />
        </>
      )}
    </Fold>
  );
}

function Relative({ message: { relative, kind } }: { message: ViewMessage }): JSX.Element | null {
  if (!useContext(Shown).desk || !relative) return null;
  return (
    <a href={hrefOf({ session: relative })}>{kind === "tool" ? "Open the subagent's session" : "Open its parent"}</a>
  );
}
