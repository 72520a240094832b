// `test/fixtures/format-1` was written by the first version, and `written.json` lists what it was given to write.
// Every later version must open it: never write it again, and add another folder for a new format.
import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { snapshotsIn } from "../../src/store/snapshots.ts";
import { installation } from "../support/cli.ts";
import { fsck } from "../support/scratch.ts";

const FIXTURE = fileURLToPath(new URL("../fixtures/format-1", import.meta.url));
const written = JSON.parse(fs.readFileSync(`${FIXTURE}/written.json`, "utf8"));

function installed() {
  const coppice = installation({ env: { COPPICE_MODEL: "offline/echo" } });
  fs.cpSync(`${FIXTURE}/home`, coppice.home, { recursive: true });
  fs.chmodSync(coppice.home, 0o700);
  // Git keeps no empty folder, and a session that was never continued has one.
  fs.mkdirSync(`${coppice.home}/trash/dead00000000.git/refs`);
  return coppice;
}

test("every message, attachment, file and ref of the first format reads as it was written", () => {
  const { store } = installed();
  const read: Record<string, unknown> = {};
  const kinds = new Set<string>();
  for (const { id, name, branch, refs } of written.sessions) {
    const session = store.open(id);
    expect([session.name(), session.branch, session.workspace]).toEqual([name, branch, "/orchard"]);
    expect(Object.fromEntries(session.repository.refs.list())).toEqual(refs);
    for (const { commit, message } of session.history.graph(session.tips())) {
      kinds.add(message.kind);
      if (message.kind === "session" || message.kind === "origin") continue;
      read[commit] = {
        ...message,
        text: message.text.replace("x".repeat(65_536), "{65536 x}"),
        attachments: message.attachments?.map((one) => ({ ...one, data: Buffer.from(one.data).toString("base64") })),
        files: written.messages[commit].files?.map(({ path }: any) => {
          const file = session.history.file(commit, path);
          return { path, mode: file?.mode, text: file?.data.toString() };
        }),
      };
    }
  }
  expect(read).toEqual(written.messages);
  expect([...kinds].sort().join(" ")).toBe("approval assistant checkpoint event files merge origin session tool user");
  const snapshots = snapshotsIn(store.open(written.sessions[0].id));
  expect(snapshots.map(([, snapshot]) => snapshot().files.get("notes.txt")?.data.toString())).toEqual([
    "uncommitted\n",
  ]);
});

test("its sessions are listed with their lineage, pass every check, and go on", async () => {
  const coppice = installed();
  expect(await coppice.json("doctor")).toMatchObject({ ok: true, sessions: 3, findings: [] });
  await coppice.ok("trash", "restore", "dead00000000");
  const listed = await coppice.json("sessions", "--all");
  const lineages = Object.fromEntries(listed.map(({ name, lineage }: any) => [name, lineage?.relation ?? null]));
  expect(lineages).toEqual({ Pears: null, Apples: "fork", "Look closer": "subtask", Deleted: null });
  for (const { id, path } of listed) {
    expect(await coppice.ok("-s", id, "one more")).toContain("one more");
    fsck(path);
  }
});
