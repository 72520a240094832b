import { once } from "node:events";
import type * as acp from "@agentclientprotocol/sdk";
import { scopeOfAlways } from "../app/chat/permissions.ts";
import type { Dialogs } from "../app/interaction.ts";
import { fenced } from "../core/markdown.ts";
import { oneLine } from "../core/text.ts";
import { textContent, type Updates } from "./updates.ts";

const YES: acp.PermissionOption = { optionId: "once", name: "Allow", kind: "allow_once" };
const NO: acp.PermissionOption = { optionId: "no", name: "Reject", kind: "reject_once" };

/** Both a tool's request and a command's confirmation are permission requests to the editor. */
export function editorDialogs(
  client: acp.AgentContext,
  sessionId: string,
  updates: Updates,
  stopping: () => AbortSignal,
): Pick<Dialogs, "permit" | "confirm"> {
  async function ask(
    toolCall: acp.ToolCallUpdate,
    options: acp.PermissionOption[],
    signal: AbortSignal,
  ): Promise<string | undefined> {
    const answer = client.request("session/request_permission", { sessionId, toolCall, options }).then(
      ({ outcome }) => (outcome.outcome === "selected" ? outcome.optionId : undefined),
      () => undefined,
    );
    return Promise.race([answer, once(signal, "abort").then(() => undefined)]);
  }

  return {
    async permit(request, signal) {
      const { action, target, diff, detail } = request;
      const content = [diff ? fenced(diff, "diff") : fenced(target), ...(detail ? [fenced(detail)] : [])].map(
        textContent,
      );
      const always: acp.PermissionOption = {
        optionId: "always",
        name: `Allow ${oneLine(scopeOfAlways(request), 60)} in this session`,
        kind: "allow_always",
      };
      const toolCall = { toolCallId: updates.lastStarted, title: oneLine(`${action} ${target}`, 200), content };
      const answer = await ask(toolCall, [YES, always, NO], signal);
      return answer === "once" || answer === "always" ? { allow: answer } : { allow: false };
    },

    async confirm(question, detail) {
      const toolCallId = crypto.randomUUID();
      const toolCall = {
        toolCallId,
        title: oneLine(question, 300),
        content: detail ? [textContent(fenced(detail))] : [],
      };
      updates.send({ sessionUpdate: "tool_call", ...toolCall, status: "pending" });
      const agreed = (await ask(toolCall, [YES, NO], stopping())) === YES.optionId;
      updates.send({ sessionUpdate: "tool_call_update", toolCallId, status: agreed ? "completed" : "failed" });
      return agreed;
    },
  };
}
