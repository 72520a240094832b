import type { Prompt } from "../../app/chat/chat.ts";
import { pickOne } from "../../app/interaction.ts";
import { commitBefore, draftOf, findRevision } from "../../app/timeline/undo.ts";
import { CoppiceError } from "../../core/errors.ts";
import type { Session } from "../../store/session.ts";
import { type CommandContext, defineCommand } from "../command.ts";
import { chatIfInShell, choicesOf, FILES_OPTION, restore } from "./travel.ts";

interface ForkPoint {
  before?: string;
  at?: string;
}

export default defineCommand({
  summary: "Open a new session from an earlier prompt, checkpoint or approval",
  details: "In the chat, the prompt is ready to edit. This session's conversation does not change.",
  options: {
    before: { type: "string", describe: "Keep what came before this commit" },
    at: { type: "string", describe: "Keep this commit too" },
    name: { type: "string", describe: "The new session's name" },
    ...FILES_OPTION,
  },
  async run(context, { before, at, name, files }) {
    if (before !== undefined && at !== undefined) throw new CoppiceError("usage", "Give --before or --at, not both");
    const parent = await context.session();
    const picks = before === undefined && at === undefined;
    const point = picks ? await pickForkPoint(context, parent) : { before, at };
    const { fork, draft } = await forkSession(context, parent, { ...point, name, files });
    if (picks) await chatIfInShell(context, draft);
    return { id: fork.id, path: fork.path };
  },
  render: ({ id }) => `Forked as session ${id}.`,
});

export async function pickForkPoint(context: CommandContext, parent: Session): Promise<ForkPoint> {
  const { ui } = context;
  const choices = choicesOf(context, parent, ["user", "checkpoint", "approval"]);
  const selected = Math.max(0, choices.length - 1);
  if (ui.dialogs.pick) choices.push({ value: "HEAD", label: "The next prompt", detail: "keeps everything" });
  const picker = { title: "Fork from before", choices, selected, empty: "There is no prompt to fork from" };
  const commit = await pickOne(ui, picker, "Name one: `fork --before REV`, or `fork --at REV` to keep it.");
  return commit === "HEAD" ? { at: commit } : { before: commit };
}

export async function forkSession(
  context: CommandContext,
  parent: Session,
  { before, at, name, files }: ForkPoint & { name?: string; files?: boolean },
): Promise<{ fork: Session; draft?: Prompt }> {
  const { app, chat } = context;
  const revision = before ?? at ?? "HEAD";
  // A mistyped name must not cost the run.
  findRevision(parent, revision);
  await chat.close();
  const entry = parent.history.entry(findRevision(parent, revision));
  const commit = before === undefined ? entry.commit : commitBefore(entry);
  if (files) await restore(context, entry.commit);
  const fork = app.store.fork(parent, commit, { name: name?.trim() || undefined });
  const draft = before === undefined ? undefined : draftOf(entry);
  await chat.open(fork, draft);
  return { fork, draft };
}
