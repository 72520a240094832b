import { createHash } from "node:crypto";
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { restoreFiles } from "../../src/app/files/restore.ts";
import { openChat } from "../support/chat.ts";
import type { MockReply, MockRequest } from "../support/mock-model.ts";
import { mockModel } from "../support/mock-model-fixture.ts";

/** A model that runs each prompt as a shell command, with its own name in $MODEL. */
export function obey({ prompt, body }: MockRequest): MockReply {
  const usage = { input: 100, output: 10, cached: 40 };
  const last = body.messages.at(-1);
  if (last.role === "tool") return { text: `${body.model} saw: ${last.content}`, usage };
  if (prompt.startsWith("<transcript>")) return { text: "A summary", usage };
  if (prompt.startsWith("{")) return { toolCalls: [JSON.parse(prompt)], usage };
  return { toolCalls: [{ name: "shell", arguments: { command: `MODEL=${body.model}; ${prompt}` } }], usage };
}

/** A chat with that model, which may do anything. */
export async function obedientChat(setup: Parameters<typeof openChat>[0] = {}) {
  const mock = await mockModel(obey);
  const opened = openChat({ yes: true, ...setup, env: { ...mock.env, ...setup.env } });
  const { chat } = opened;
  const conversation = () => chat.session!.history.conversation(chat.session!.head);
  return {
    ...opened,
    mock,
    conversation,
    prompts: () => conversation().filter(({ message }) => message.kind === "user"),
    read: (path: string) => readFileSync(join(opened.cwd, path), "utf8"),
    /** Restores files, then moves, as the commands do. */
    async travel(to: string, { position = to, yes = true } = {}) {
      const restored = await restoreFiles(chat, { to, yes });
      await chat.move((session) => session.switchTo(session.createBranch("moved", position)));
      return restored;
    },
  };
}

/** Every file below a folder with its kind and bytes. */
export function contents(folder: string, { withGit = false } = {}) {
  const found: Record<string, string> = {};
  const visit = (inner: string) => {
    for (const name of readdirSync(join(folder, inner))) {
      const [path, file] = [join(inner, name), join(folder, inner, name)];
      const stats = lstatSync(file);
      if (stats.isSymbolicLink()) found[path] = `-> ${readlinkSync(file)}`;
      else if (stats.isFile()) {
        const data = readFileSync(file);
        const shown = data.length > 200 ? createHash("sha1").update(data).digest("hex") : data.toString("latin1");
        found[path] = (stats.mode & 0o100 ? "x " : "") + shown;
      } else if (withGit || name !== ".git") visit(path);
    }
  };
  visit("");
  return found;
}
