import type { ChildProcess } from "node:child_process";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";

/** An editor made of the protocol's own SDK, talking to a running `coppice acp`. */
export async function connectEditor(child: ChildProcess, answer: (request: any) => any = () => "reject_once") {
  const updates: any[] = [];
  const { agent } = acp
    .client({ name: "test-editor" })
    .onNotification("session/update", ({ params }) => void updates.push(params.update))
    .onRequest("session/request_permission", async ({ params }) => {
      const kind = await answer(params);
      return {
        outcome: { outcome: "selected", optionId: params.options.find((option) => option.kind === kind)!.optionId },
      };
    })
    .connect(acp.ndJsonStream(Writable.toWeb(child.stdin!), Readable.toWeb(child.stdout!) as any));
  await agent.request("initialize", { protocolVersion: acp.PROTOCOL_VERSION });

  const of = (kind: string) => updates.filter(({ sessionUpdate }) => sessionUpdate === kind);
  return {
    agent,
    of,
    /** Sends a prompt, and returns how it ended and what the agent said. */
    async prompt(sessionId: string, text: string, ...more: any[]) {
      const before = of("agent_message_chunk").length;
      const { stopReason } = await agent.request("session/prompt", {
        sessionId,
        prompt: [{ type: "text", text }, ...more],
      });
      await new Promise(setImmediate);
      return {
        stopReason,
        said: of("agent_message_chunk")
          .slice(before)
          .map(({ content }) => content.text)
          .join(""),
      };
    },
  };
}
