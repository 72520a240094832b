import { exportJson } from "../../src/export/json.ts";
import type { Session, Store } from "../../src/store/index.ts";
import { assistant, user } from "../support/stores.ts";
import { PNG } from "./samples.ts";

export const exported = (session: Session) => [...exportJson(session)].join("");

/** A session with every field of every kind of message, files, a merge, two branches and a tag. */
export function richSession(store: Store) {
  const session = store.create({ id: "0123456789ab", name: "Fruit count", workspace: "/orchard", project: "p" });
  const attachments = [{ name: "pear.png", mime: "image/png", data: Buffer.from(PNG, "base64") }];
  const file = (text: string) => ({ mode: "executable" as const, data: Buffer.from(text) });
  const spent = { model: "m", agent: "plan", usage: { input: 3, output: 2, cached: 1 }, cost: 0.1 };
  const first = session.append({
    kind: "user",
    text: "Count\r\n\0\ud800",
    attachments,
    author: "A",
    workspaceCommit: "c",
    workspaceBranch: "b",
    source: "x:1",
  });
  const toolCalls = [{ id: "a", name: "write", arguments: "{" }];
  session.append({
    kind: "assistant",
    text: "",
    toolCalls,
    reasoning: { text: "Hm", replay: { id: 1 } },
    durationMs: 5,
    stop: "error",
    error: "No",
    ...spent,
  });
  session.append({ kind: "files", text: "Before" }, { files: [{ path: "a/b", content: file("old") }] });
  session.append(
    {
      kind: "tool",
      text: "Done",
      callId: "a",
      tool: "write",
      failure: "denied",
      seen: [{ path: "a/b", hash: "h" }],
      notCaptured: ["c: big"],
      subtask: "s",
    },
    {
      files: [
        { path: "a/b", content: null },
        { path: ".git/x", content: file("new") },
      ],
    },
  );
  session.append({ kind: "event", event: "verify", text: "Failed", failed: true });
  session.append({ kind: "approval", text: "Go" });
  const end = session.append({ kind: "checkpoint", text: "Sum", reason: "auto", keep: first.commit, ...spent });
  session.repository.refs.update("refs/tags/v1", undefined, end.commit);
  session.switchTo(session.createBranch("other", first.commit));
  session.append(assistant("Seven."));
  session.append({ kind: "merge", text: "Merged" }, { merged: end.commit });
  session.append(user("Thanks"));
  return session;
}
