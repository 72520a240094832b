import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Comparison } from "../../app/replay/compare.ts";
import type { Overview } from "../../app/view/data.ts";
import { figureRows } from "../../commands/run-figures.ts";
import { describeError } from "../../core/errors.ts";
import { oneLine } from "../../core/text.ts";
import type { SessionSummary } from "../../store/store.ts";
import { Diff } from "./diff.tsx";
import { Icon } from "./icons.tsx";
import { Markdown } from "./markdown.tsx";
import { hrefOf, navigate } from "./route.ts";
import { command } from "./server.ts";
import { Bar, type Pane } from "./session-page.tsx";
import { serverSource } from "./source.ts";

const TURNS_AT_A_TIME = 20;

interface Props {
  session: string;
  /** A branch of this session, or another session; empty until one is chosen. */
  against: string;
  sessions: SessionSummary[] | undefined;
  showPane(pane: Pane): void;
}

/** `sdiff`, side by side. */
export function ComparisonPage({ session, against, sessions = [], showPane }: Props): JSX.Element {
  const [overview, setOverview] = useState<Overview>();
  const [result, setResult] = useState<Comparison | string>("");
  useEffect(() => {
    let isWanted = true;
    async function load(): Promise<Comparison | string> {
      const own = await serverSource(session).overview();
      if (isWanted) setOverview(own);
      if (!against) return "Choose a branch or a session to set beside this one.";
      const input = { session, runs: [`${session}:HEAD`, against], patch: true, turns: true };
      return (await command<Comparison>("sdiff", input)).data;
    }
    setResult("Comparing…");
    void load()
      .catch(describeError)
      .then((loaded) => isWanted && setResult(loaded));
    return () => {
      isWanted = false;
    };
  }, [session, against]);

  const branches = overview?.refs.filter(({ type, name }) => type === "branch" && name !== overview.branch) ?? [];
  const isBranch = branches.some(({ name }) => name === against);
  return (
    <main>
      <Bar title="Compare" showPane={showPane}>
        <select
          aria-label="Compare with"
          value={against}
          onChange={(event) => navigate({ session, against: event.currentTarget.value })}
        >
          <option value="">Compare with…</option>
          <optgroup label="Branches">
            {branches.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </optgroup>
          <optgroup label="Sessions">
            {sessions
              .filter(({ id, problem }) => id !== session && !problem)
              .map(({ id, name }) => (
                <option key={id} value={id}>
                  {name || id}
                </option>
              ))}
          </optgroup>
        </select>
        <a class="button" href={hrefOf({ session })}>
          <Icon name="back" /> Back
        </a>
      </Bar>
      {typeof result === "string" ? (
        <p class="welcome" role="status">
          {result}
        </p>
      ) : (
        <Sides
          comparison={result}
          titles={isBranch ? [overview?.branch ?? "", against] : result.runs.map(({ name }) => name)}
        />
      )}
    </main>
  );
}

function Sides({ comparison, titles }: { comparison: Comparison; titles: string[] }): JSX.Element {
  const { runs, commonFiles, turns = [], patches = [] } = comparison;
  const [count, setCount] = useState(TURNS_AT_A_TIME);
  const rows = [...figureRows(runs), ["files only here", ...runs.map((run) => run.onlyFiles.join("\n") || "none")]];
  const differing = [...turns.entries()].filter(([, [a, b]]) => JSON.stringify(a) !== JSON.stringify(b));
  return (
    <section class="comparison" aria-label="Comparison">
      <table>
        <thead>
          <tr>
            <td />
            {runs.map(({ session, commit }, side) => (
              <th key={side} scope="col">
                <a href={hrefOf({ session, at: commit })}>{titles[side]}</a>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([name, ...cells]) => (
            <tr key={name} class={new Set(cells).size > 1 ? "differs" : undefined}>
              <th scope="row">{name}</th>
              {cells.map((cell, side) => (
                <td key={side}>{cell}</td>
              ))}
            </tr>
          ))}
          <tr>
            <th scope="row">files in both</th>
            <td colSpan={2}>{commonFiles.join("\n") || "none"}</td>
          </tr>
        </tbody>
      </table>
      <h2>{differing.length > 0 ? "Turns that differ" : "The prompts and answers are the same"}</h2>
      {differing.slice(0, count).map(([at, cells]) => (
        <div key={at} class="sides">
          {cells.map((cell, side) => (
            <div key={side}>
              <small>
                Turn {at + 1} · {titles[side]}
              </small>
              <h3>{cell ? oneLine(cell.prompt, 300) : "No such turn"}</h3>
              {cell && <Markdown text={cell.answer} />}
            </div>
          ))}
        </div>
      ))}
      {differing.length > count && (
        <button type="button" onClick={() => setCount(count + TURNS_AT_A_TIME)}>
          Show more turns
        </button>
      )}
      <h2>{patches[0]?.patch ? "How the files differ, from left to right" : "The recorded files are the same"}</h2>
      {patches[0]?.patch && <Diff diff={patches[0].patch} />}
    </section>
  );
}
