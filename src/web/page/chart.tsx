import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { ViewNode } from "../../app/view/data.ts";
import { formatCost, formatTokens } from "../../commands/quantities.ts";
import { plural } from "../../core/text.ts";
import { IconButton } from "./icons.tsx";
import type { Reading } from "./reading.ts";
import { navigate } from "./route.ts";

const TURNS_SHOWN = 30;
/** With fewer turns than this, bars keep their width. */
const FEWEST_SLOTS = 8;

interface Turn {
  prompt: string;
  /** Its last commit. */
  commit: string;
  context?: number;
  cost?: number;
}

/** The whole turns that are loaded up to `tip`, oldest first, and the commit at which more would begin. */
function turnsUpTo(nodes: ReadonlyMap<string, ViewNode>, tip: string | undefined): { turns: Turn[]; more?: string } {
  const turns: Turn[] = [];
  let turn: Turn | undefined;
  let next = tip;
  for (let node = nodes.get(next ?? ""); node; node = nodes.get(next ?? "")) {
    turn ??= { prompt: "", commit: node.commit };
    turn.context ??= node.context;
    if (node.cost !== undefined) turn.cost = (turn.cost ?? 0) + node.cost;
    if (node.kind === "user") {
      turns.push({ ...turn, prompt: node.label });
      turn = undefined;
    }
    next = node.parents[0];
  }
  return { turns: turns.reverse(), more: next };
}

/** Context and cost over the turns of the shown branch, from the newest back. */
export function Chart({ reading, session }: { reading: Reading; session: string }): JSX.Element {
  const { nodes, tip } = reading;
  const { turns, more } = useMemo(() => turnsUpTo(nodes, tip?.commit), [nodes, tip]);
  const [skipped, setSkipped] = useState(0);
  const [pointed, setPointed] = useState<Turn>();
  const end = Math.max(0, turns.length - skipped);
  const shown = turns.slice(Math.max(0, end - TURNS_SHOWN), end);
  const wanted = end < TURNS_SHOWN ? more : undefined;
  useEffect(() => void (wanted && reading.loadGraph(wanted)), [reading, wanted]);

  const costs = shown.flatMap(({ cost }) => cost ?? []);
  const total = costs.length > 0 ? costs.reduce((sum, cost) => sum + cost) : undefined;
  const isPartial = costs.length > 0 && costs.length < shown.length;
  const context = (pointed ?? shown.findLast((turn) => turn.context !== undefined))?.context;
  const hasEarlier = end > TURNS_SHOWN || more !== undefined;
  const span = skipped > 0 ? `${skipped + shown.length} to ${skipped + 1} turns back` : plural(shown.length, "turn");
  const bars = (measure: "context" | "cost", format: (value?: number) => string): JSX.Element => {
    const most = Math.max(...shown.map((turn) => turn[measure] ?? 0));
    return (
      <div class={`bars ${measure}`} style={{ "--slots": Math.max(FEWEST_SLOTS, shown.length) }}>
        {shown.map((turn) => (
          <button
            key={turn.commit}
            type="button"
            tabIndex={-1}
            class={turn.commit === pointed?.commit ? "pointed" : undefined}
            aria-label={`${turn.prompt}: ${measure} ${format(turn[measure])}`}
            style={{ "--share": (turn[measure] ?? 0) / (most || 1) }}
            onPointerEnter={() => setPointed(turn)}
            onClick={() => navigate({ session, at: turn.commit })}
          />
        ))}
      </div>
    );
  };
  return (
    <section class="chart" aria-label="Context and cost" onPointerLeave={() => setPointed(undefined)}>
      <header>
        <h2>{pointed?.prompt ?? (hasEarlier && skipped === 0 ? `Last ${span}` : span)}</h2>
        {(hasEarlier || skipped > 0) && (
          <>
            <IconButton
              name="back"
              label="Earlier turns"
              class="quiet"
              disabled={!hasEarlier}
              onClick={() => setSkipped(skipped + TURNS_SHOWN)}
            />
            <IconButton
              name="chevron"
              label="Later turns"
              class="quiet"
              disabled={skipped === 0}
              onClick={() => setSkipped(skipped - TURNS_SHOWN)}
            />
          </>
        )}
      </header>
      <p>
        Context <strong>{formatTokens(context)}</strong>
      </p>
      {bars("context", formatTokens)}
      <p>
        Cost{" "}
        <strong>{pointed ? formatCost(pointed.cost) : `${isPartial ? "at least " : ""}${formatCost(total)}`}</strong>
      </p>
      {total !== undefined && bars("cost", formatCost)}
    </section>
  );
}
