import { describeError } from "../../core/errors.ts";
import type { CommandReply } from "../api.ts";
import type { Target } from "../chats.ts";
import { Observable } from "./observable.ts";
import { currentRoute, navigate } from "./route.ts";
import { Refusal, readEvents, request, requestJson } from "./server.ts";

const SLASH_LINE = /^\/[a-z][\w-]*(\s|$)/i;
/** A streamed reply is drawn at most this often. */
const REDRAW_MS = 60;
/** A browser stores only a few megabytes for a page. */
const LONGEST_STORED_DRAFT = 500_000;

/** What a command or turn had to say, shown above the composer. */
export interface Note {
  session: string;
  text: string;
  tone: "plain" | "output" | "error";
  /** Runs the command again, agreeing to what it asked. */
  agree?(): void;
}

function targetOf(session: string): Target {
  return session ? { session } : { new: true };
}

/** Everything that the page does to sessions. A session that has yet to start has the id "". */
export class Desk extends Observable {
  notes: Note[] = [];
  readonly #drafts = new Map<string, string>();
  #redraw: ReturnType<typeof setTimeout> | undefined;

  /** What is typed and not sent outlasts a reload. */
  draft(session: string): string {
    return this.#drafts.get(session) ?? sessionStorage.getItem(`draft ${session}`) ?? "";
  }

  setDraft(session: string, text: string): void {
    this.#drafts.set(session, text);
    this.changed();
    sessionStorage.setItem(`draft ${session}`, text.length > LONGEST_STORED_DRAFT ? "" : text);
  }

  dismiss(note?: Note): void {
    this.notes = note ? this.notes.filter((other) => other !== note) : [];
    this.changed();
  }

  /** Sends the draft. If it is refused, it comes back. */
  async submit(session: string): Promise<void> {
    const text = this.draft(session);
    if (!text.trim()) return;
    this.setDraft(session, "");
    const isTaken = await (SLASH_LINE.test(text.trim()) ? this.run(session, text) : this.#chat(session, text));
    if (!isTaken) this.#offer(session, text);
  }

  /** Runs a `/command`, and follows it to wherever it leads. Returns whether it ran. */
  async run(session: string, line: string, { yes = false, quiet = false } = {}): Promise<boolean> {
    this.dismiss();
    try {
      const reply = await requestJson<CommandReply>("/api/slash", { line, ...targetOf(session), yes });
      const { session: now = "", draft, text, notices } = reply;
      if (currentRoute().session === session) navigate({ session: now });
      if (draft) this.#offer(now, draft);
      for (const notice of notices) this.#note({ session: now, text: notice, tone: "plain" });
      if (text && !quiet) this.#note({ session: now, text, tone: "output" });
      return true;
    } catch (error) {
      if (!(error instanceof Refusal && error.code === "denied" && error.hint?.includes("--yes")))
        return this.fail(error);
      const agree = (): void => void this.run(session, line, { yes: true, quiet });
      this.#note({ session, text: [...error.notices, error.message].join("\n\n"), tone: "output", agree });
      return true;
    } finally {
      this.#announce();
    }
  }

  stop(session: string): void {
    this.#post("/api/cancel", { session });
  }

  answer(id: string, answer: "once" | "always" | "deny"): void {
    this.#post(`/api/permissions/${id}`, { answer });
  }

  fail(error: unknown): false {
    this.#note({ session: currentRoute().session ?? "", text: describeError(error), tone: "error" });
    return false;
  }

  /** Returns as soon as the prompt is saved, or refused. */
  async #chat(session: string, message: string): Promise<boolean> {
    this.dismiss();
    try {
      const response = await request("/api/chat", { message, mentions: true, ...targetOf(session) });
      let now = session;
      // Some notices come before a new session has its id.
      const notices: string[] = [];
      readEvents(response, (event) => {
        if (event.type === "turn-start") {
          now = String(event.session);
          if (currentRoute().session === session) navigate({ session: now });
        }
        if (event.type === "notice") notices.push(String(event.text));
        if (now) for (const text of notices.splice(0)) this.#note({ session: now, text, tone: "plain" });
        if (event.type === "error") this.fail(new Error([event.message, event.hint].filter(Boolean).join("\n")));
        this.#announce();
      }).catch((error: unknown) => this.fail(error));
      return true;
    } catch (error) {
      return this.fail(error);
    }
  }

  #post(path: string, body: object): void {
    request(path, body).then(
      () => this.#announce(),
      (error: unknown) => this.fail(error),
    );
  }

  /** Never in place of what has been typed meanwhile. */
  #offer(session: string, text: string): void {
    this.setDraft(session, [text, this.draft(session)].filter(Boolean).join("\n\n"));
    this.dispatchEvent(new Event("offer"));
  }

  #note(note: Note): void {
    this.notes = [...this.notes, note];
    this.changed();
  }

  /** Tells readers that there is something new, ahead of their next look. */
  #announce(): void {
    this.#redraw ??= setTimeout(() => {
      this.#redraw = undefined;
      this.dispatchEvent(new Event("activity"));
    }, REDRAW_MS);
  }
}
