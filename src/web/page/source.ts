import type { Snapshot, ViewMessage, ViewNode } from "../../app/view/data.ts";
import { tipsOf } from "../../app/view/data.ts";
import { graphPage, laterCommit, transcriptPage } from "../../app/view/paging.ts";
import type { LiveOverview } from "../view-routes.ts";
import { request, requestJson } from "./server.ts";

/** Where one session is read from: the server, or the snapshot inside an exported page. */
export interface Source {
  /** Whether the session can change and be written to. */
  live: boolean;
  overview(): Promise<LiveOverview>;
  transcript(from: string, until?: string): Promise<ViewMessage[]>;
  graph(from: string[]): Promise<ViewNode[]>;
  later(commit: string): Promise<string>;
  whole(commit: string): Promise<ViewMessage>;
  attachment(commit: string, index: number): Promise<ArrayBuffer>;
}

export function serverSource(session: string): Source {
  const base = `/view/${encodeURIComponent(session)}`;
  return {
    live: true,
    overview: () => requestJson(base),
    transcript: (from, until) => requestJson(`${base}/transcript/${from}${until ? `?until=${until}` : ""}`),
    graph: (from) => requestJson(`${base}/graph`, from),
    later: (commit) => requestJson(`${base}/later/${commit}`),
    whole: (commit) => requestJson(`${base}/message/${commit}`),
    attachment: async (commit, index) => (await request(`${base}/message/${commit}/${index}`)).arrayBuffer(),
  };
}

export function snapshotSource({ overview, messages, attachments, blobs }: Snapshot): Source {
  const byCommit = new Map(messages.map((message) => [message.commit, message]));
  const read = (commit: string): ViewMessage => {
    const message = byCommit.get(commit);
    if (!message) throw new Error(`This file does not hold the commit ${commit}.`);
    return message;
  };
  return {
    live: false,
    overview: async () => overview,
    transcript: async (from, until) => transcriptPage(read, from, until),
    graph: async (from) => graphPage(read, from),
    later: async (commit) => laterCommit(read, tipsOf(overview), commit),
    whole: async (commit) => read(commit),
    async attachment(commit, index) {
      const base64 = blobs[attachments[commit]?.[index] ?? -1] ?? "";
      return Uint8Array.from(atob(base64), (char) => char.charCodeAt(0)).buffer;
    },
  };
}
