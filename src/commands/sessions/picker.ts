import type { Prompt } from "../../app/chat/chat.ts";
import { type Choice, type Picker, pick } from "../../app/interaction.ts";
import { nest } from "../../app/sessions/lineage.ts";
import { openSession } from "../../app/sessions/resume.ts";
import { deleteSession } from "../../app/sessions/trash.ts";
import { describeError, hasCode } from "../../core/errors.ts";
import type { Session } from "../../store/session.ts";
import type { SessionSummary } from "../../store/store.ts";
import type { CommandContext } from "../command.ts";
import { cloneSession } from "../timeline/clone.ts";
import { forkSession, pickForkPoint } from "../timeline/fork.ts";
import { factsOf, listSessions, type Scope } from "./listing.ts";
import { useSession } from "./use.ts";

/** Shorter text is in nearly every session. */
const SHORTEST_SEARCH = 3;

/** Shows the picker until a session is open in the chat. Returns the prompt to edit, if a fork came with one. */
export async function browseSessions(context: CommandContext, initial: Scope): Promise<Prompt | undefined> {
  const { ui } = context;
  let scope = initial;
  let at: string | undefined;
  for (;;) {
    const picker = pickerOf(context, await listSessions(context, scope), scope, at);
    const { value: id, key } = await pick(ui, picker, "Name one: `resume S`.");
    at = id;
    if (key === "a") scope = { ...scope, all: !scope.all };
    else if (id) {
      try {
        const opened = await act(context, key, id);
        if (opened) return opened.draft;
      } catch (error) {
        if (!hasCode(error, "cancelled")) ui.notice(describeError(error), "warning");
      }
    }
  }
}

/** Undefined if the picker is to come back. */
async function act(context: CommandContext, key: string, id: string): Promise<{ draft?: Prompt } | undefined> {
  const { app, chat, ui } = context;
  // Pressing the key twice was the confirmation.
  if (key === "d") return void (await deleteSession(chat, id, true));
  const session: Session = chat.session?.id === id ? chat.session : await openSession(app, ui, id);
  if (key === "r") {
    const name = await ui.dialogs.input?.("New name", { initial: session.name() });
    if (name?.trim()) session.rename(name);
    return undefined;
  }
  if (session !== chat.session) session.settle();
  if (key === "f") return forkSession(context, session, await pickForkPoint(context, session));
  if (key === "c") {
    await chat.close();
    await cloneSession(context, session);
  } else await useSession(context, session);
  return {};
}

function pickerOf(
  { app, chat }: CommandContext,
  sessions: SessionSummary[],
  scope: Scope,
  at?: string,
): Picker<string> {
  const choiceOf = (
    session: SessionSummary,
    prefix = "",
    said = session.problem ?? session.preview,
  ): Choice<string> => ({
    value: session.id,
    id: session.id,
    label: session.name,
    prefix,
    detail: [session.id === chat.session?.id && "open", ...factsOf(session, scope), said].filter(Boolean).join(" · "),
  });
  const choices = nest(sessions).map(({ item, prefix }) => choiceOf(item, prefix));

  async function filter(query: string): Promise<Choice<string>[]> {
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    const isNamed = ({ id, name, workspace }: SessionSummary): boolean => {
      const text = `${name} ${scope.all ? workspace : ""}`.toLowerCase();
      return words.every((word) => text.includes(word) || id.startsWith(word));
    };
    if (words.length === 0) return choices;
    const named = sessions.filter(isNamed).map((session) => ({ ...choiceOf(session), highlights: words }));
    if (query.trim().length < SHORTEST_SEARCH) return named;
    const { sessionsSaying } = await import("../../app/history/session-search.ts");
    const hits = await sessionsSaying(app, query, scope.all);
    const others = new Map(sessions.filter((session) => !isNamed(session)).map((session) => [session.id, session]));
    const inside = hits.flatMap(({ session: id, snippet, highlights }) => {
      const session = others.get(id);
      return session ? { ...choiceOf(session, "", snippet), highlights } : [];
    });
    return [...named, ...inside];
  }

  return {
    title: scope.all ? "Sessions of all workspaces" : "Sessions",
    choices,
    selected: Math.max(
      0,
      choices.findIndex(({ value }) => value === at),
    ),
    keys: [
      { key: "r", label: "rename" },
      { key: "c", label: "clone" },
      { key: "f", label: "fork" },
      { key: "d", label: "delete", twice: true },
      { key: "a", label: scope.all ? "this workspace" : "all workspaces" },
    ],
    filter,
    empty: scope.all ? "There are no sessions" : "There are no sessions in this workspace",
  };
}
