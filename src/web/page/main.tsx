import { type JSX, render } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Snapshot } from "../../app/view/data.ts";
import { ComparisonPage } from "./comparison.tsx";
import { Composer, Notes } from "./composer.tsx";
import { Desk } from "./desk.ts";
import { Icon } from "./icons.tsx";
import { Reading } from "./reading.ts";
import { currentRoute, navigate, type Route, useRoute } from "./route.ts";
import { requestJson } from "./server.ts";
import { SessionList, useSessions } from "./session-list.tsx";
import { Bar, type Pane, SessionPage } from "./session-page.tsx";
import { serverSource, snapshotSource } from "./source.ts";

/** Going anywhere leads back to the chat. */
function usePane(route: Route): [Pane, (pane: Pane) => void] {
  const [pane, showPane] = useState<Pane>("chat");
  useEffect(() => showPane("chat"), [route]);
  return [pane, showPane];
}

function Served({ desk }: { desk: Desk }): JSX.Element {
  const route = useRoute();
  const { session = "", at, against } = route;
  const [pane, showPane] = usePane(route);
  const reading = useMemo(() => (session ? new Reading(serverSource(session)) : undefined), [session]);
  const sessions = useSessions(against === undefined ? reading : undefined);
  return (
    <div class="app" data-pane={pane}>
      <SessionList sessions={sessions} current={session} showPane={showPane} />
      {!reading ? (
        <NewSession desk={desk} showPane={showPane} />
      ) : against === undefined ? (
        <SessionPage key={session} id={session} reading={reading} at={at} desk={desk} showPane={showPane} />
      ) : (
        <ComparisonPage session={session} against={against} sessions={sessions.list} showPane={showPane} />
      )}
    </div>
  );
}

function NewSession({ desk, showPane }: { desk: Desk; showPane(pane: Pane): void }): JSX.Element {
  return (
    <main>
      <Bar title="New session" showPane={showPane} />
      <div class="welcome">
        <Icon name="logo" />
        <h2>What shall we work on?</h2>
        <p>Every message is a commit, so you can go back to any of them.</p>
      </div>
      <div class="dock column">
        <Notes desk={desk} session="" />
        <Composer desk={desk} session="" />
      </div>
    </main>
  );
}

function Exported({ snapshot }: { snapshot: Snapshot }): JSX.Element {
  const route = useRoute();
  const [pane, showPane] = usePane(route);
  const reading = useMemo(() => new Reading(snapshotSource(snapshot)), [snapshot]);
  return (
    <div class="app" data-pane={pane}>
      <SessionPage id={snapshot.overview.id} reading={reading} at={route.at} showPane={showPane} />
    </div>
  );
}

async function start(): Promise<void> {
  const snapshot = document.getElementById("snapshot")?.textContent;
  if (snapshot) return render(<Exported snapshot={JSON.parse(snapshot)} />, document.body);
  const desk = new Desk();
  if (currentRoute().session === undefined) {
    const status = await requestJson<{ session: string | null }>("/api/status").catch((error) => void desk.fail(error));
    navigate({ session: status?.session ?? "" }, { replace: true });
  }
  render(<Served desk={desk} />, document.body);
}

void start();
