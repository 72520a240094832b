import type { Session } from "../../src/store/index.ts";
import { user } from "../support/stores.ts";
import { talk, writes } from "./machines.ts";

/** Ways for a key to get into a session. */
export const PLANTS: Record<string, (session: Session, key: string) => unknown> = {
  "a prompt, where the subject cuts it short": (session, key) => talk(session, `${"word ".repeat(8)}${key}`),
  "a tool's result": (session, key) =>
    session.append({ kind: "tool", tool: "shell", callId: "c", text: `a\r${key}\0` }),
  "a tool's arguments": (session, key) => {
    const toolCalls = [{ id: "c", name: "shell", arguments: JSON.stringify({ command: `echo\n${key}` }) }];
    session.append({ kind: "assistant", text: "", toolCalls });
  },
  "a long text, where the preview cuts it short": (session, key) =>
    session.append(user(`${" ".repeat(1980)}${key}${" more".repeat(15_000)}`)),
  "an attachment": (session, key) =>
    session.append({ ...user("see"), attachments: [{ name: "a", mime: "text/plain", data: Buffer.from(key) }] }),
  "a file that was changed since": (session, key) => {
    writes(session, "config/.env", `KEY=${key}\n`);
    writes(session, "config/.env", "KEY=\n");
  },
  "a file's name": (session, key) => writes(session, `keys/${key}.txt`, "text"),
  "an earlier name": (session, key) => {
    session.rename(`about ${key}`);
    session.rename("harmless");
  },
  "an abandoned branch": (session, key) => {
    const batch = session.batch();
    const commit = batch.add([session.head], user(key));
    session.save(batch);
    session.createBranch("abandoned", commit);
  },
};
