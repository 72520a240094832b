import type { FileDiff } from "../../app/chat/chat-view.ts";
import { describeCall } from "../../core/headline.ts";
import type { AssistantMessage, Entry, EventMessage, Message, ToolCall, ToolMessage } from "../../core/message.ts";
import { oneLine, plural, shortId } from "../../core/text.ts";
import { clip, hang, rule, safe } from "../terminal/lines.ts";
import { bold, cyan, dim, green, magenta, type Paint, plain, red, yellow } from "../terminal/theme.ts";
import { visibleWidth } from "../terminal/toolkit.ts";
import { type Block, leftOut, noticeBlock } from "./block.ts";
import { diffCounts, diffLines } from "./diff.ts";
import { outputLines } from "./output.ts";

const OUTPUT_LINES = 5;
const OWN_COMMAND_LINES = 30;
const PROMPT_LINES = 20;
const DIFF_LINES = 24;
const FILES_WITH_DIFFS = 4;
/** What they found is for the model; a person needs only how much. */
const QUIET_TOOLS = ["read", "grep", "glob", "recall"];
const CHECKPOINTS = { compact: "Compacted", auto: "Compacted automatically", reset: "Context cleared" };

/** What only the session knows about an entry. */
export interface Surroundings {
  call?: ToolCall;
  diffs(): FileDiff[];
}

/** How an entry is shown, but for a reply's text and reasoning, which may have been streamed. */
export function entryBlocks({ commit, message }: Entry, around: Surroundings): Block[] {
  switch (message.kind) {
    case "user":
      return [promptBlock(message.agent ? `@${message.agent} ${message.text}` : message.text, message)];
    case "assistant":
      return endingBlocks(message);
    case "tool":
      return [toolBlock(message, around)];
    case "checkpoint":
      return [
        marker(`${CHECKPOINTS[message.reason]} · ${shortId(commit)}`, message.reason === "reset" ? "" : message.text),
      ];
    case "approval":
      return [marker(`Approved · ${shortId(commit)}`, message.text, green)];
    case "merge":
      return [marker(`Merged · ${shortId(commit)}`, message.text)];
    case "origin":
      return [marker(oneLine(message.text, 200), "", dim)];
    case "event":
      return eventBlocks(message, around);
    default:
      return [];
  }
}

export function promptBlock(text: string, { attachments = [] }: Pick<Message, "attachments"> = {}): Block {
  return {
    render(width, expanded) {
      const all = text.split("\n");
      const most = expanded ? Infinity : PROMPT_LINES;
      const start = all.slice(0, most).join("\n");
      const shown = start.slice(0, most * width);
      return [
        ...hang(cyan(bold("› ")), safe(shown) + (shown === start ? "" : "… (ctrl+o)"), width, bold),
        ...(all.length > most ? [`  ${leftOut(all.length - most)}`] : []),
        ...attachments.map(({ name }) => dim(`  + ${oneLine(name, 200)}`)),
      ];
    },
  };
}

export function callHeading(bullet: string, description: string, width: number, note = ""): string {
  const ending = note && `  ${note}`;
  const [name = "", ...rest] = oneLine(description, width).split(" ");
  return (
    clip(`${bullet} ${bold(name)} ${rest.join(" ")}`, Math.max(Math.ceil(width / 2), width - visibleWidth(ending))) +
    ending
  );
}

function endingBlocks({ stop, error }: AssistantMessage): Block[] {
  if (stop === "interrupted") return [noticeBlock("Stopped.")];
  if (stop === "length") return [noticeBlock("The reply reached the model's output limit.", "warning")];
  return stop === "error" ? [noticeBlock(error ?? "The reply failed.", "error")] : [];
}

function toolBlock(message: ToolMessage, { call, diffs }: Surroundings): Block {
  const { tool, text, failure } = message;
  const description = call ? describeCall(call) : tool;
  const bullet = (failure === "error" ? red : failure ? yellow : green)("●");
  const isQuiet = !failure && QUIET_TOOLS.includes(tool);
  return {
    render(width, expanded) {
      const changed = diffs();
      const size = text.trimEnd().split("\n").length;
      const isEdit = changed.length === 1 && (tool === "edit" || tool === "write");
      const changes = changeLines(changed, width, expanded, !isEdit);
      const summary = isEdit ? changes.shift() : isQuiet && size > 1 ? dim(plural(size, "line")) : "";
      const note = failure ? dim(failure === "error" ? "failed" : failure) : summary;
      const heading = expanded
        ? hang(`${bullet} `, safe(description), width, bold)
        : [callHeading(bullet, description, width, note)];
      const excerpt = { most: expanded ? undefined : OUTPUT_LINES, from: tool === "shell" ? "end" : "start" } as const;
      const output = isEdit || (isQuiet && size > 1 && !expanded) ? [] : outputLines(text, width, excerpt);
      return [...heading, ...output, ...changes];
    },
  };
}

/** For each file, a line that sums it up, then its diff. */
function changeLines(changed: FileDiff[], width: number, expanded: boolean, named = true): string[] {
  const shown = expanded ? changed : changed.slice(0, FILES_WITH_DIFFS);
  const most = expanded ? Infinity : Math.floor(DIFF_LINES / shown.length);
  const lines = shown.flatMap(({ path, diff }) => {
    const text = diff();
    const name = named ? `  ${oneLine(path, 200)} ` : "";
    if (text === undefined) return [name + dim("too large to show")];
    const rows = diffLines(text, width, most + 1);
    return [name + diffCounts(text), ...rows.slice(0, most), ...(rows.length > most ? [dim("  … more (ctrl+o)")] : [])];
  });
  const others = changed.length - shown.length;
  return others > 0 ? [...lines, dim(`  … ${plural(others, "more file")} (ctrl+o)`)] : lines;
}

function eventBlocks({ event, text, failed }: EventMessage, { diffs }: Surroundings): Block[] {
  if (event === "limit") return [noticeBlock(text, "warning")];
  if (event === "note" && text.trim()) return [noticeBlock(oneLine(text, 300))];
  if (event !== "shell" && event !== "verify") return [];
  const [first = "", ...rest] = text.split("\n");
  const output = rest.join("\n");
  if (event === "verify")
    return [marker(failed ? "The project's check failed" : safe(first), output, failed ? red : green, "end")];
  const render = (width: number, expanded: boolean): string[] => [
    ...hang(`${(failed ? red : green)("●")} `, safe(first), width, bold),
    ...outputLines(output, width, { most: expanded ? undefined : OWN_COMMAND_LINES, from: "end", paint: plain }),
    ...changeLines(diffs(), width, expanded),
  ];
  return [{ render }];
}

function marker(title: string, text: string, paint: Paint = magenta, from: "start" | "end" = "start"): Block {
  return {
    render: (width, expanded) => [
      paint(rule(width, title)),
      ...outputLines(text, width, { most: expanded ? undefined : OUTPUT_LINES, from }),
    ],
  };
}
