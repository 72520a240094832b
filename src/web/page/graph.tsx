import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { type Overview, tipsOf, type ViewRef } from "../../app/view/data.ts";
import { plural } from "../../core/text.ts";
import { graphRows, type Row } from "./graph-rows.ts";
import type { Reading } from "./reading.ts";
import { hrefOf, navigate } from "./route.ts";

const ROW_PX = 28;
const LANE_PX = 14;
const OVERSCAN = 6;
const COLOURS = 5;
const STEPS: Record<string, number> = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, End: Infinity };

/** The commit graph, oldest at the top like the transcript. Only the rows in view are drawn. */
export function Graph({ reading, overview }: { reading: Reading; overview: Overview }): JSX.Element {
  const { nodes, source } = reading;
  const { id, head } = overview;
  const selected = reading.tip?.commit ?? head;
  const [opened, setOpened] = useState<string[]>([]);
  const tips = [...new Set([...tipsOf(overview), selected])];
  const rows = useMemo(() => graphRows(nodes, tips, new Set([...tips, ...opened])), [nodes, tips.join(), opened]);
  const { scroller, start, end, onScroll } = useWindow(rows, selected);
  const visible = rows.slice(start, end);

  const gap = visible.findLast((row) => row.isGap)?.node.commit;
  useEffect(() => void (gap && reading.loadGraph(gap)), [reading, gap]);

  function choose({ node, folded, isGap }: Row, replace: boolean): void {
    if (folded && !replace) setOpened([...opened, ...folded.map(({ commit }) => commit)]);
    else if (!isGap) navigate({ session: id, at: node.commit === head ? undefined : node.commit }, { replace });
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = STEPS[event.key];
    const at = rows.findIndex(({ node }) => node.commit === selected);
    const row = step && rows[Math.max(0, Math.min(rows.length - 1, at + step))];
    if (!row) return;
    event.preventDefault();
    choose(row, true);
  }

  return (
    <div
      ref={scroller}
      class="graph"
      role="listbox"
      aria-label="Commit graph"
      aria-activedescendant={selected}
      tabIndex={0}
      onScroll={onScroll}
      onKeyDown={onKeyDown}
    >
      <div style={{ height: `${rows.length * ROW_PX}px`, paddingTop: `${start * ROW_PX}px` }}>
        {visible.map((row) => {
          const { commit, kind, isStep } = row.node;
          return (
            // biome-ignore lint/a11y/useKeyWithClickEvents: the list takes the keys
            <div
              key={commit}
              id={commit}
              class={`row ${isStep || row.isGap ? "step" : kind}`}
              role="option"
              tabIndex={-1}
              aria-selected={commit === selected}
              title={labelOf(row)}
              onClick={() => choose(row, false)}
            >
              <Lines row={row} isHead={commit === head} />
              {overview.refs
                .filter((ref) => ref.commit === commit)
                .map((ref) => (
                  <Label key={ref.type + ref.name} named={ref} active={overview.branch} linked={source.live} />
                ))}
              <span class="label">{labelOf(row)}</span>
            </div>
          );
        })}
      </div>
    </div>
  );
}

function labelOf({ node, folded, isGap }: Row): string {
  if (isGap) return "Earlier…";
  const calls = folded?.filter(({ kind }) => kind === "tool").length;
  if (folded) return calls ? plural(calls, "tool call") : plural(folded.length, "step");
  if (node.kind === "assistant") return node.label.replace(/`+|\*\*|^#+ /g, "");
  return node.kind === "checkpoint" || node.kind === "merge" ? `${node.kind}: ${node.label}` : node.label;
}

function Label({
  named: { name, type },
  active,
  linked,
}: {
  named: ViewRef;
  active: string;
  linked: boolean;
}): JSX.Element {
  if (type !== "fork" || !linked) return <span class={`ref ${type} ${name === active ? "active" : ""}`}>{name}</span>;
  const href = hrefOf({ session: name.slice("fork/".length) });
  return (
    <a class="ref fork" href={href} title={`Open ${name}`} onClick={(event) => event.stopPropagation()}>
      fork ↗
    </a>
  );
}

function Lines({ row: { lane, from, below, node, folded }, isHead }: { row: Row; isHead: boolean }): JSX.Element {
  const x = (at: number): number => (at + 1) * LANE_PX;
  const middle = ROW_PX / 2;
  const colour = (at: number): string => `lane-${at % COLOURS}`;
  const radius = node.kind === "user" ? 4.5 : node.isStep ? 2 : 3.5;
  return (
    <svg width={x(Math.max(lane, ...from, ...below)) + LANE_PX / 2} height={ROW_PX} aria-hidden="true">
      {below.map((at) => (
        <path key={at} class={colour(at)} d={`M${x(at)} ${at === lane ? middle : 0}V${ROW_PX}`} />
      ))}
      {from.map((at) => (
        <path
          key={`from ${at}`}
          class={colour(Math.max(at, lane))}
          d={`M${x(at)} 0Q${x(at)} ${middle} ${x(lane)} ${middle}`}
        />
      ))}
      {isHead && <circle class={`${colour(lane)} halo`} cx={x(lane)} cy={middle} r={8} />}
      {(folded ? [-6, 0, 6] : [0]).map((dy) => (
        <circle key={dy} class={`${colour(lane)} dot`} cx={x(lane)} cy={middle + dy} r={folded ? 1.5 : radius} />
      ))}
    </svg>
  );
}

interface Window {
  scroller: { current: HTMLDivElement | null };
  start: number;
  end: number;
  onScroll(): void;
}

/** Which rows are in view. They stay there when others are loaded above, and a new selection is brought in. */
function useWindow(rows: Row[], selected: string): Window {
  const scroller = useRef<HTMLDivElement>(null);
  const [{ top, height }, setView] = useState({ top: 0, height: 0 });
  const before = useRef({ rows, selected: "" });
  const onScroll = (): void => {
    setView({ top: scroller.current?.scrollTop ?? 0, height: scroller.current?.clientHeight ?? 0 });
  };
  useLayoutEffect(() => {
    const observer = new ResizeObserver(onScroll);
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, []);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element?.clientHeight) return;
    const indexOf = (commit?: string): number => rows.findIndex(({ node }) => node.commit === commit);
    const old = before.current;
    if (old.selected !== selected) {
      const y = indexOf(selected) * ROW_PX;
      element.scrollTop = Math.min(y - ROW_PX, Math.max(element.scrollTop, y + 2 * ROW_PX - element.clientHeight));
    } else if (old.rows !== rows && old.rows.some((row, at) => row.isGap && at * ROW_PX < top + height)) {
      const anchor = Math.min(old.rows.length - 1, Math.floor((top + height) / ROW_PX));
      const moved = indexOf(old.rows[anchor]?.node.commit);
      if (moved >= 0) element.scrollTop += (moved - anchor) * ROW_PX;
    }
    before.current = { rows, selected };
    onScroll();
  }, [rows, selected, height]);

  const start = Math.max(0, Math.floor(top / ROW_PX) - OVERSCAN);
  return { scroller, start, end: height ? Math.ceil((top + height) / ROW_PX) + OVERSCAN : 0, onScroll };
}
