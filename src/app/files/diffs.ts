import type { Session } from "../../store/session.ts";
import { changesAmong } from "../../store/stretches.ts";
import { unifiedDiff, workspaceDiff } from "../../workspace/index.ts";
import type { App } from "../app.ts";
import { agentChanges, notCapturedIn } from "./file-history.ts";

export interface Diff {
  diff: string;
  /** Changes that the diff lacks, each as `path: reason`. */
  notCaptured: string[];
}

export async function currentDiff({ workspace, env }: App): Promise<Diff> {
  return { diff: await workspaceDiff(workspace, env), notCaptured: [] };
}

export function agentDiff({ store }: App, { history, head }: Session): Diff {
  const changing = changesAmong(history, store.catalogue.stretches.line(history, head).landmarks);
  return { diff: agentChanges(history, changing).map(unifiedDiff).join(""), notCaptured: notCapturedIn(changing) };
}
