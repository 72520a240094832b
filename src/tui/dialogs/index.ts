import { scopeOfAlways } from "../../app/chat/permissions.ts";
import type { Dialogs, Picked, Picker } from "../../app/interaction.ts";
import type { PermissionAnswer, PermissionRequest } from "../../core/tool.ts";
import { hang, safe, styled, wrap } from "../terminal/lines.ts";
import { cyan, dim, yellow } from "../terminal/theme.ts";
import { diffLines } from "../transcript/diff.ts";
import { PickerDialog } from "./picker.ts";
import { Question, type QuestionSpec } from "./question.ts";
import type { DialogQueue } from "./queue.ts";
import { TextInput } from "./text-input.ts";

const PERMISSION_TITLES: Record<PermissionRequest["action"], string> = {
  read: "Allow reading this?",
  edit: "Allow this edit?",
  shell: "Allow this command?",
  tool: "Allow this tool?",
};

/** The dialogs of the chat and of the shell. `stopTurn` is what backing out of a permission prompt does. */
export function dialogsOn(queue: DialogQueue, stopTurn: () => void): Dialogs {
  return {
    async confirm(question, detail) {
      const spec: QuestionSpec<boolean> = {
        title: styled(question),
        detail: (width) => (detail ? wrap(styled(detail.trimEnd()), width) : []),
        answers: [
          { value: true, letter: "y", label: "Yes" },
          { value: false, letter: "n", label: "No" },
        ],
        selected: 1,
        onEscape: "cancel",
      };
      return (await queue.show<boolean>((host) => new Question(spec, host))) ?? false;
    },
    pick: <T>(picker: Picker<T>) => queue.show<Picked<T>>((host) => new PickerDialog(picker, host)),
    input: (question, options) => queue.show<string>((host) => new TextInput({ question, ...options }, host)),
    async permit(request, signal) {
      const answer = await askPermission(queue, request, signal);
      if (!answer && !signal.aborted) stopTurn();
      return answer ?? { allow: false };
    },
  };
}

async function askPermission(
  queue: DialogQueue,
  request: PermissionRequest,
  signal: AbortSignal,
): Promise<PermissionAnswer | undefined> {
  const always = `Yes, and always in this session: ${safe(scopeOfAlways(request))}`;
  const spec: QuestionSpec<PermissionAnswer> = {
    title: PERMISSION_TITLES[request.action],
    detail: (width) => [
      ...hang(request.action === "shell" ? dim("$ ") : "", safe(request.target), width, cyan),
      ...(request.detail ? wrap(safe(request.detail), width, yellow) : []),
      ...(request.diff ? diffLines(request.diff, width) : []),
    ],
    answers: [
      { value: { allow: "once" }, letter: "y", label: "Yes, once" },
      { value: { allow: "always" }, letter: "a", label: always, needsEnter: true },
      { value: { allow: false }, letter: "n", label: "No, and say why" },
    ],
    selected: 0,
    onEscape: "stop the turn",
  };
  const answer = await queue.show<PermissionAnswer>((host) => new Question(spec, host), { signal, unasked: true });
  if (answer?.allow !== false) return answer;
  const question = "Why not, or what should it do instead? (may be empty)";
  const reason = await queue.show<string>((host) => new TextInput({ question }, host), { signal, followsUp: true });
  return { allow: false, reason: reason?.trim() || undefined };
}
