import { type Choice, pickOne } from "../../app/interaction.ts";
import { draftOf, findRevision, rewindStep, wayBack } from "../../app/timeline/undo.ts";
import { shortId } from "../../core/text.ts";
import type { Session } from "../../store/session.ts";
import { type CommandContext, defineCommand } from "../command.ts";
import {
  type Arrival,
  chatIfInShell,
  choicesOf,
  FILES_OPTION,
  positionOf,
  renderArrival,
  restore,
  stillSession,
  travel,
} from "./travel.ts";

type Scope = "conversation" | "both" | "files";

const WAY_BACK = "back";
const SCOPES: Choice<Scope>[] = [
  { value: "conversation", label: "Conversation", detail: "files stay as they are" },
  { value: "both", label: "Conversation and files" },
  { value: "files", label: "Files", detail: "the conversation stays as it is" },
];

export default defineCommand({
  summary: "Go back to before an earlier prompt, and on from there on a new branch",
  details: "In the chat, the prompt is ready to edit. The branch that is left stays, and the list offers the way back.",
  arguments: { rev: { describe: "The prompt, or any commit of its turn", optional: true, rest: "text" } },
  options: { ...FILES_OPTION, filesOnly: { type: "flag", describe: "Restore the files, and keep the conversation" } },
  async run(context, { rev, files, filesOnly }): Promise<Arrival & { prompt?: string }> {
    const session = await context.session();
    const back = wayBack(session);
    const picked = rev === undefined ? await pickPrompt(context, session) : findRevision(session, rev);
    const returning = picked === WAY_BACK ? back : undefined;
    const turn = returning ? undefined : rewindStep(session, picked).turn;
    const filesAt = returning?.commit ?? turn?.commit ?? picked;

    const given: Scope | undefined = filesOnly ? "files" : files ? "both" : undefined;
    const asks = rev === undefined && session.history.changes(filesAt, session.head).length > 0;
    const scope =
      given ?? (asks ? await pickOne(context.ui, { title: "Rewind what", choices: SCOPES }, "") : "conversation");
    await stillSession(context);
    if (scope === "files") {
      const restored = await restore(context, filesAt, true);
      return { ...positionOf(session), restored };
    }
    const draft = turn && draftOf(turn);
    const arrival = await travel(context, {
      to: () => returning ?? rewindStep(session, picked).to,
      filesAt: scope === "both" ? filesAt : undefined,
      draft,
    });
    if (rev === undefined) await chatIfInShell(context, draft);
    return { ...arrival, prompt: draft?.text };
  },
  render: renderArrival,
});

function pickPrompt(context: CommandContext, session: Session): Promise<string> {
  const { ui } = context;
  const choices = choicesOf(context, session, ["user"]);
  const selected = Math.max(0, choices.length - 1);
  const back = ui.dialogs.pick && wayBack(session);
  if (back)
    choices.push({
      value: WAY_BACK,
      label: `↩ Back to ${back.branch ?? shortId(back.commit)}`,
      detail: "where you were",
    });
  const picker = { title: "Rewind to before", choices, selected, empty: "There is no prompt to rewind to" };
  return pickOne(ui, picker, "Name one: `rewind REV`.");
}
