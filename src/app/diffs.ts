import type { Session } from "../store/session.ts";
import { unifiedDiff, workspaceDiff } from "../workspace/index.ts";
import type { App } from "./app.ts";
import { agentChanges, notCapturedIn } from "./file-history.ts";

export interface Diff {
  diff: string;
  /** Changes that the diff lacks, each as `path: reason`. */
  notCaptured: string[];
}

export async function currentDiff({ workspace, env }: App): Promise<Diff> {
  return { diff: await workspaceDiff(workspace, env), notCaptured: [] };
}

export function agentDiff({ history, head }: Session): Diff {
  const conversation = history.conversation(head);
  return {
    diff: agentChanges(history, conversation).map(unifiedDiff).join(""),
    notCaptured: notCapturedIn(conversation),
  };
}
