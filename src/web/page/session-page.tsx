import type { ComponentChildren, JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo } from "preact/hooks";
import { type Overview, tipsOf } from "../../app/view/data.ts";
import { shortId } from "../../core/text.ts";
import { openCalls, Permission, UnderWay } from "./activity.tsx";
import { Chart } from "./chart.tsx";
import { Composer, Notes } from "./composer.tsx";
import type { Desk } from "./desk.ts";
import { Graph } from "./graph.tsx";
import { Icon, IconButton } from "./icons.tsx";
import { useObserved } from "./observable.ts";
import { poll } from "./polling.ts";
import type { Reading } from "./reading.ts";
import { hrefOf, navigate } from "./route.ts";
import { Shown } from "./shown.ts";
import { Transcript } from "./transcript.tsx";

const LOOK_EVERY_MS = 500;

export type Pane = "sessions" | "chat" | "graph";

interface Props {
  id: string;
  reading: Reading;
  at?: string;
  desk?: Desk;
  /** Where the window is too narrow for all panes. */
  showPane(pane: Pane): void;
}

export function SessionPage({ id, reading, at, desk, showPane }: Props): JSX.Element {
  const { overview, problem, source, tip, blocks, visit } = useObserved(reading);
  const shown = useMemo(() => ({ id, source, desk, unfolded: new Set<string>() }), [id, source, desk]);
  useLayoutEffect(() => reading.show(at), [reading, at]);
  useEffect(() => {
    if (!desk) return;
    const refresh = (): Promise<void> => reading.refresh();
    const stop = poll(refresh, LOOK_EVERY_MS);
    desk.addEventListener("activity", refresh);
    return () => {
      stop();
      desk.removeEventListener("activity", refresh);
    };
  }, [reading, desk]);
  const activity = overview?.activity;
  const title = `${activity?.permissions.length ? "● " : ""}${overview?.name ?? "Coppice"}`;
  useEffect(() => {
    document.title = title;
    return () => {
      document.title = "Coppice";
    };
  }, [title]);

  const isEarlier = at !== undefined && at !== overview?.head;
  const busy = activity ? "here" : overview?.busy ? "elsewhere" : undefined;
  const readOn = (): void => {
    reading.next().then(
      (next) => navigate({ session: id, at: next }, { replace: true }),
      (error: unknown) => desk?.fail(error),
    );
  };
  return (
    <Shown.Provider value={shown}>
      <main>
        <Bar title={overview?.name ?? ""} showPane={desk && showPane}>
          {overview && <Branches overview={overview} at={isEarlier ? at : undefined} />}
          {desk && (
            <a class="button" href={hrefOf({ session: id, against: "" })} aria-label="Compare">
              <Icon name="compare" /> <span class="wide">Compare</span>
            </a>
          )}
          <IconButton name="graph" label="Graph and chart" class="to-graph" onClick={() => showPane("graph")} />
        </Bar>
        {problem && (
          <p class="problem" role="alert">
            {problem}
          </p>
        )}
        <Transcript key={visit} reading={reading} follows={at === undefined}>
          <UnderWay
            activity={isEarlier ? undefined : activity}
            calls={openCalls(blocks.slice(-2).flat())}
            busy={!!busy && !isEarlier}
          />
          {isEarlier && overview && tip && !tipsOf(overview).includes(tip.commit) && (
            <button type="button" class="read-on" onClick={readOn}>
              Show what followed
            </button>
          )}
        </Transcript>
        <div class="dock column">
          {desk && <Notes desk={desk} session={id} />}
          {desk &&
            activity?.permissions.map((request) => <Permission key={request.id} request={request} desk={desk} />)}
          {overview && isEarlier && <Elsewhere overview={overview} at={at} desk={desk} />}
          {desk && !isEarlier && <Composer desk={desk} session={id} busy={busy} />}
        </div>
      </main>
      <aside class="history" aria-label="History">
        <header class="bar">
          <h2>History</h2>
          <IconButton name="close" label="Back to the chat" class="quiet from-graph" onClick={() => showPane("chat")} />
        </header>
        {overview && <Graph reading={reading} overview={overview} />}
        {overview && <Chart key={visit} reading={reading} session={id} />}
      </aside>
    </Shown.Provider>
  );
}

export function Bar(props: { title: string; showPane?(pane: Pane): void; children?: ComponentChildren }): JSX.Element {
  const { title, showPane, children } = props;
  return (
    <header class="bar">
      {showPane && (
        <IconButton name="list" label="Sessions" class="quiet to-sessions" onClick={() => showPane("sessions")} />
      )}
      <h1 title={title}>{title}</h1>
      {children}
    </header>
  );
}

/** Choosing one only shows it. */
function Branches({ overview: { id, refs, branch }, at }: { overview: Overview; at?: string }): JSX.Element {
  const others = refs.filter(({ type, name }) => type === "tag" || (type === "branch" && name !== branch));
  return (
    <select
      aria-label="Branch"
      value={at ?? ""}
      onChange={(event) => navigate({ session: id, at: event.currentTarget.value || undefined })}
    >
      <option value="">{branch}</option>
      {others.map(({ name, type, commit }) => (
        <option key={type + name} value={commit}>
          {type === "tag" ? `tag ${name}` : name}
        </option>
      ))}
      {at && !others.some(({ commit }) => commit === at) && <option value={at}>{shortId(at)}</option>}
    </select>
  );
}

/** In place of the composer while another branch or an earlier commit is shown. */
function Elsewhere({
  overview: { id, branch, refs },
  at,
  desk,
}: {
  overview: Overview;
  at: string;
  desk?: Desk;
}): JSX.Element {
  const name = refs.find(({ type, commit }) => type === "branch" && commit === at)?.name;
  return (
    <div class="elsewhere">
      <span>
        Viewing <code>{name ?? shortId(at)}</code>
      </span>
      {desk && (
        <>
          <button
            type="button"
            class="primary"
            onClick={() => desk.run(id, `/checkout ${name && !/["']/.test(name) ? name : at}`, { quiet: true })}
          >
            Continue from here
          </button>
          <button type="button" onClick={() => desk.run(id, `/fork --at ${at}`, { quiet: true })}>
            Fork here
          </button>
        </>
      )}
      <a class="button" href={hrefOf({ session: id })}>
        Back to {branch}
      </a>
    </div>
  );
}
