import { CoppiceError, hasCode } from "../../core/errors.ts";
import type { Entry } from "../../core/message.ts";
import { plural, shortId } from "../../core/text.ts";
import { reachable } from "../../store/git/reachable.ts";
import type { Repository } from "../../store/git/repository.ts";
import { EMPTY_TREE } from "../../store/git/tree.ts";
import { remainsOf } from "../../store/recovery/intact.ts";
import { Survey } from "../../store/recovery/survey.ts";
import type { Position, Session } from "../../store/session.ts";
import type { Interaction } from "../interaction.ts";

/** What was last read, so that checking a session before opening it in a chat costs no second reading. */
const contexts = new WeakMap<Session, Entry[]>();

/** The live context. If part of it is lost, the session first goes back to its newest intact state. */
export function intactContext(session: Session, ui: Interaction): Entry[] {
  let context = contexts.get(session);
  try {
    if (context?.at(-1)?.commit !== session.head) context = checkedContext(session);
  } catch (error) {
    if (!hasCode(error, "damaged")) throw error;
    session.retreat(intactPosition(session.id, session.repository, ui, error as Error, session.head));
    context = session.history.context(session.head);
  }
  contexts.set(session, context);
  return [...context];
}

/** The live context, with all that a request reads and a reply builds on. Throws `damaged` if any of that is lost. */
function checkedContext({ head, history, repository }: Session): Entry[] {
  const context = history.context(head);
  for (const { message } of context) {
    void message.text;
    // A command's whole output is kept for people, and never sent.
    for (const attachment of message.attachments ?? []) {
      if (message.kind !== "tool" || attachment.mime !== "text/plain") void attachment.data;
    }
  }
  const { tree } = history.entry(head);
  if (tree !== EMPTY_TREE) reachable(repository.objects, [tree]);
  return context;
}

/** Finds where a damaged session can go on, and says what is missing. It writes nothing. */
export function intactPosition(
  id: string,
  repository: Repository,
  ui: Interaction,
  cause: Error,
  tip?: string,
): Position {
  const { intact, branch, stranded, lostEnd } = remainsOf(repository, new Survey(id, repository), tip);
  const damage = `Session ${id} is damaged: ${cause.message}`;
  const hint = `\`coppice doctor -s ${id}\` repairs what it can.`;
  if (!intact) throw new CoppiceError("damaged", `${damage}. No intact state of it is left`, { hint, cause });
  const missing = [
    lostEnd && "anything that was written after it",
    stranded > 0 && `what is damaged, and ${plural(stranded, "later message")} that can still be read`,
  ].filter(Boolean);
  ui.notice(
    `${damage}. This is its newest intact state, ${shortId(intact.commit)}, with ${plural(intact.messages, "message")}; ${
      branch ? "no message is missing" : `missing is ${missing.at(-1) ?? "no message"}. It goes on on a new branch`
    }. ${hint}`,
    "warning",
  );
  return { head: intact.commit, branch };
}
