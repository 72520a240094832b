import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Desk } from "./desk.ts";
import { IconButton } from "./icons.tsx";
import { useObserved } from "./observable.ts";

interface Props {
  desk: Desk;
  session: string;
  /** Whose turn is under way, if anyone's. */
  busy?: "here" | "elsewhere";
}

export function Composer({ desk, session, busy }: Props): JSX.Element {
  const draft = useObserved(desk).draft(session);
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    const focus = (): void => field.current?.focus();
    // On a phone, focus would raise the keyboard over what one came to read.
    if (matchMedia("(hover: hover)").matches && document.activeElement === document.body) focus();
    desk.addEventListener("offer", focus);
    return () => desk.removeEventListener("offer", focus);
  }, [desk]);
  useLayoutEffect(() => {
    const { current } = field;
    if (!current) return;
    current.style.height = "";
    if (draft) current.style.height = `${current.scrollHeight}px`;
  }, [draft]);

  const submit = (): void => void (busy || desk.submit(session));
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === "Escape" && busy === "here") desk.stop(session);
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    submit();
  }
  const idle = "Send a message, or /help for commands";
  return (
    <div class="composer">
      <textarea
        ref={field}
        rows={1}
        aria-label="Message"
        placeholder={busy === "here" ? "Esc stops the turn" : busy ? "Another process has a turn under way" : idle}
        value={draft}
        onInput={(event) => desk.setDraft(session, event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      {busy === "here" ? (
        <IconButton name="stop" label="Stop" onClick={() => desk.stop(session)} />
      ) : (
        <IconButton name="send" label="Send" class="primary" disabled={!!busy || !draft.trim()} onClick={submit} />
      )}
    </div>
  );
}

export function Notes({ desk, session }: { desk: Desk; session: string }): JSX.Element {
  const notes = useObserved(desk).notes.filter((note) => note.session === session);
  return (
    <div class="notes" role="status">
      {notes.map((note, at) => (
        <div key={at} class={`note ${note.tone}`}>
          <div class="said">{note.text}</div>
          {note.agree && (
            <button type="button" class="primary" onClick={note.agree}>
              Yes
            </button>
          )}
          <IconButton name="close" label="Dismiss" class="quiet" onClick={() => desk.dismiss(note)} />
        </div>
      ))}
    </div>
  );
}
