import { copyDepartures } from "../../app/timeline/branches.ts";
import type { Session } from "../../store/session.ts";
import { type CommandContext, defineCommand } from "../command.ts";
import { stillSession } from "./travel.ts";

export default defineCommand({
  summary: "Copy the session with all its branches, and open the copy",
  options: { name: { type: "string", describe: "The copy's name" } },
  async run(context, { name }) {
    return cloneSession(context, await stillSession(context), name);
  },
  render: ({ id }) => `Cloned as session ${id}.`,
});

export async function cloneSession(
  { app, chat }: CommandContext,
  parent: Session,
  name?: string,
): Promise<{ id: string; path: string }> {
  const clone = app.store.clone(parent, { name: name?.trim() || undefined });
  copyDepartures(parent, clone);
  await chat.open(clone);
  return { id: clone.id, path: clone.path };
}
