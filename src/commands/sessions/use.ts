import { openSession } from "../../app/sessions/resume.ts";
import type { Session } from "../../store/session.ts";
import { type CommandContext, defineCommand } from "../command.ts";

export default defineCommand({
  summary: "Switch to a session, and make it the one that its workspace continues",
  arguments: { target: { describe: "An id, id prefix or name", rest: "text" } },
  async run(context, { target }) {
    const session = await openSession(context.app, context.ui, target);
    await useSession(context, session);
    return { id: session.id, name: session.name(), path: session.path };
  },
  render: renderUse,
});

export async function useSession({ app, chat, ui }: CommandContext, session: Session): Promise<void> {
  const isBehind = session.head !== chat.session?.head && !chat.running;
  if (session.id !== chat.session?.id || isBehind) {
    session.settle();
    await chat.open(session);
  }
  session.markUsed();
  if (session.workspace && session.workspace !== app.workspace) {
    const text = `This session is from ${session.workspace}. Here its tools work in ${app.workspace}, and a shell needs -s ${session.id}.`;
    ui.notice(text, "warning");
  }
}

export function renderUse({ id, name }: { id: string; name: string }): string {
  return `Using ${name} (${id}).`;
}
