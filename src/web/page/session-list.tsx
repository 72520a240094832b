import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { formatAge } from "../../commands/quantities.ts";
import { describeError } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import type { SearchHit } from "../../store/search/index.ts";
import type { SessionSummary } from "../../store/store.ts";
import { Icon, IconButton } from "./icons.tsx";
import { poll } from "./polling.ts";
import type { Reading } from "./reading.ts";
import { hrefOf } from "./route.ts";
import { command } from "./server.ts";
import type { Pane } from "./session-page.tsx";

const LOOK_EVERY_MS = 2000;
const TYPING_PAUSE_MS = 200;
const SESSIONS_AT_A_TIME = 100;

export interface Sessions {
  list: SessionSummary[] | undefined;
  all: boolean;
  setAll(all: boolean): void;
}

/** Listing counts the messages of sessions that changed, so it waits until the one being opened is shown. */
export function useSessions(opening: Reading | undefined): Sessions {
  const [list, setList] = useState<SessionSummary[]>();
  const [all, setAll] = useState(false);
  useEffect(() => {
    let isWanted = true;
    const stop = poll(async () => {
      if (opening && !opening.overview) await opening.refresh();
      // The session's own pane says when the server is gone.
      const reply = await command<SessionSummary[]>("sessions", { all }).catch(() => undefined);
      if (reply && isWanted) setList((old) => (JSON.stringify(old) === JSON.stringify(reply.data) ? old : reply.data));
    }, LOOK_EVERY_MS);
    return () => {
      isWanted = false;
      stop();
    };
  }, [all, opening]);
  return { list, all, setAll };
}

export function SessionList(props: { sessions: Sessions; current: string; showPane(pane: Pane): void }): JSX.Element {
  const { sessions, current, showPane } = props;
  const { list, all, setAll } = sessions;
  const [query, setQuery] = useState("");
  const [count, setCount] = useState(SESSIONS_AT_A_TIME);
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      if (event.key !== "k" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      showPane("sessions");
      requestAnimationFrame(() => field.current?.select());
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, [showPane]);

  const wanted = query.trim();
  const named = list?.filter(
    ({ id, name }) => id.startsWith(wanted) || name.toLowerCase().includes(wanted.toLowerCase()),
  );
  return (
    <nav class="sessions" aria-label="Sessions">
      <header class="bar">
        <h2 class="brand">
          <Icon name="logo" /> Coppice
        </h2>
        <a class="button" href={hrefOf({ session: "" })} onClick={() => showPane("chat")}>
          <Icon name="plus" /> New
        </a>
        <IconButton name="close" label="Back to the chat" class="quiet to-sessions" onClick={() => showPane("chat")} />
      </header>
      <input
        ref={field}
        type="search"
        aria-label="Search"
        placeholder="Search all messages"
        title="Ctrl-K"
        value={query}
        onInput={(event) => setQuery(event.currentTarget.value)}
      />
      <div class="entries" onClickCapture={({ target }) => (target as Element).closest("a") && showPane("chat")}>
        {named?.slice(0, count).map((session) => (
          <Listed key={session.id} session={session} isCurrent={session.id === current} showsPlace={all} />
        ))}
        {named && named.length > count && (
          <button type="button" onClick={() => setCount(count + SESSIONS_AT_A_TIME)}>
            Show more
          </button>
        )}
        {wanted ? <Hits text={wanted} all={all} /> : list?.length === 0 && <p class="empty">No sessions here yet.</p>}
      </div>
      <label class="scope">
        <input type="checkbox" checked={all} onChange={() => setAll(!all)} /> All workspaces
      </label>
    </nav>
  );
}

function Listed(props: { session: SessionSummary; isCurrent: boolean; showsPlace: boolean }): JSX.Element {
  const { id, name, updatedAt, messages, status, lineage, problem, workspace, preview } = props.session;
  const facts = [
    formatAge(Date.parse(updatedAt)),
    problem ? status : plural(messages, "message"),
    lineage?.relation,
    props.showsPlace && workspace.split(/[/\\]/).at(-1),
  ];
  return (
    <a
      class="entry"
      href={hrefOf({ session: id })}
      aria-current={props.isCurrent ? "page" : undefined}
      title={problem ?? preview}
    >
      <span class="name">{name || id}</span>
      <small>
        {status === "busy" && <span class="pulse" role="img" aria-label="Working" />}
        {facts.filter(Boolean).join(" · ")}
      </small>
    </a>
  );
}

function Hits({ text, all }: { text: string; all: boolean }): JSX.Element {
  const [{ hits, note }, setFound] = useState<{ hits: SearchHit[]; note?: string }>({ hits: [], note: "Searching…" });
  useEffect(() => {
    let isWanted = true;
    const timer = setTimeout(async () => {
      const found = await command<SearchHit[]>("search", { text, all }).then(
        ({ data }) => ({ hits: data, note: data.length === 0 ? "No message has that." : "In messages" }),
        (error: unknown) => ({ hits: [], note: describeError(error) }),
      );
      if (isWanted) setFound(found);
    }, TYPING_PAUSE_MS);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [text, all]);
  return (
    <>
      <p class="empty" role="status">
        {note}
      </p>
      {hits.map((hit) => (
        <a key={hit.session + hit.commit} class="entry hit" href={hrefOf({ session: hit.session, at: hit.commit })}>
          <Snippet hit={hit} />
          <small>
            {hit.kind} · {hit.name}
          </small>
        </a>
      ))}
    </>
  );
}

function Snippet({ hit: { snippet, highlights } }: { hit: SearchHit }): JSX.Element {
  const [found = ""] = highlights;
  const at = Math.max(0, snippet.indexOf(found));
  return (
    <span>
      {snippet.slice(0, at)}
      <mark>{snippet.slice(at, at + found.length)}</mark>
      {snippet.slice(at + found.length)}
    </span>
  );
}
