import { type Choice, pickOne } from "../../app/interaction.ts";
import { familyOf } from "../../app/sessions/lineage.ts";
import { openSession } from "../../app/sessions/resume.ts";
import {
  describeCommit,
  describeRun,
  EARLIER,
  foldRuns,
  recentTreeOf,
  type TreeRow,
  treeOf,
} from "../../app/timeline/tree.ts";
import { describeError } from "../../core/errors.ts";
import { shortId } from "../../core/text.ts";
import type { Session } from "../../store/session.ts";
import { type CommandContext, defineCommand } from "../command.ts";
import { bold, cyan, dim, yellow } from "../style.ts";
import { checkout } from "./checkout.ts";
import { type Arrival, FILES_OPTION, renderArrival } from "./travel.ts";

const WIDTH = 120;

/** A row of the drawing, which `--json` prints as data. */
interface Line {
  row: TreeRow;
  toJSON(): unknown;
}

export default defineCommand({
  summary: "Draw every branch of the session, and in the chat move to any commit",
  details: "Runs of tool calls are folded. In the chat, type to search; Enter moves there.",
  arguments: { search: { describe: "Only the commits that contain these words", optional: true, rest: "text" } },
  options: {
    family: { type: "flag", describe: "Draw related sessions in the same graph" },
    unfold: { type: "flag", describe: "Show every tool call and result" },
    ...FILES_OPTION,
  },
  async run(context, { search, family, unfold, files }): Promise<Line[] | Arrival> {
    const { app, chat, ui, surface } = context;
    const session = await context.session();
    let all: TreeRow[] | undefined;
    const whole = (): TreeRow[] => (all ??= treeOf(app.store, session, family ? relativesOf(context, session) : []));
    const matching = searchOf(whole);
    const rows = (): TreeRow[] => (search ? matching(search) : whole());
    if (surface !== "chat" || !ui.dialogs.pick) return rows().map((row) => ({ row, toJSON: () => rowJson(row) }));

    const pickAmong = (among: TreeRow[], start: string | undefined): Promise<TreeRow> => {
      const shown = unfold || search ? among : foldRuns(among);
      const choices = shown.map((item) => (Array.isArray(item) ? foldChoice(item) : rowChoice(item)));
      const isStart = ({ node }: TreeRow): boolean => node.commit === start;
      const selected = shown.findIndex((item) => (Array.isArray(item) ? item.some(isStart) : isStart(item)));
      const filter = async (query: string): Promise<Choice<TreeRow>[]> =>
        query ? matching(query).map(rowChoice) : choices;
      const picker = { title: "Move to", choices, selected: Math.max(0, selected), filter };
      return pickOne(ui, { ...picker, empty: "No commit contains those words" }, "Name one: `checkout REV`.");
    };
    const recent = search || family ? undefined : recentTreeOf(app.store, session);
    let picked = await pickAmong(recent ?? rows(), session.head);
    if (picked.node === EARLIER) {
      // The head's line is the last to leave that row, and the whole tree opens where it did.
      const oldest = recent?.findLast(({ node }) => node.parents[0] === EARLIER.commit);
      picked = await pickAmong(whole(), oldest?.node.commit);
    }
    const owner = picked.session.id;
    if (owner !== session.id) await chat.open(await openSession(app, ui, owner));
    return checkout({ ...context, session: async () => chat.requireSession() }, picked.node.commit, files);
  },
  render(result, { search, unfold }) {
    if (!Array.isArray(result)) return renderArrival(result);
    const rows = result.map(({ row }) => row);
    return (unfold || search ? rows : foldRuns(rows)).map(renderLine).join("\n");
  },
});

function relativesOf({ app: { store }, ui }: CommandContext, session: Session): Session[] {
  return familyOf(store, session.id).flatMap(({ item: { id, name } }) => {
    try {
      return name === undefined || id === session.id ? [] : store.open(id);
    } catch (error) {
      ui.notice(`Session ${id} is left out: ${describeError(error)}`, "warning");
      return [];
    }
  });
}

/** Searches whole messages, not only what a row shows of them. They are read at the first search. */
function searchOf(whole: () => TreeRow[]): (query: string) => TreeRow[] {
  let texts: string[] | undefined;
  return (query) => {
    const rows = whole();
    texts ??= rows.map(textOf);
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    return rows.filter(({ node }, at) =>
      words.every((word) => texts?.[at]?.includes(word) || (word.length >= 4 && node.commit.startsWith(word))),
    );
  };
}

function textOf(row: TreeRow): string {
  const { message } = row.session.history.entry(row.node.commit);
  const calls = message.kind === "assistant" ? message.toolCalls?.map((call) => `${call.name} ${call.arguments}`) : [];
  return `${message.kind} ${row.node.tool ?? ""} ${namesOf(row)} ${message.text} ${calls ?? ""}`.toLowerCase();
}

function subjectOf({ session, node }: TreeRow): string {
  return describeCommit(session, node.commit, WIDTH);
}

function namesOf({ active, branches, tags }: TreeRow): string {
  if (!active && branches.length + tags.length === 0) return "";
  return `(${[...(active ? ["HEAD"] : []), ...branches, ...tags.map((tag) => `tag: ${tag}`)].join(", ")}) `;
}

/** Its text is worked out when it is shown, which few of a long session's rows ever are. */
class RowChoice implements Choice<TreeRow> {
  readonly value: TreeRow;
  readonly prefix: string;

  constructor(row: TreeRow) {
    this.value = row;
    this.prefix = row.graph;
  }

  get label(): string {
    return namesOf(this.value) + subjectOf(this.value);
  }

  get detail(): string {
    return shortId(this.value.node.commit);
  }
}

function rowChoice(row: TreeRow): Choice<TreeRow> {
  if (row.node !== EARLIER) return new RowChoice(row);
  return { value: row, prefix: row.graph.replace("●", "┊"), label: "Earlier commits", detail: "enter shows them" };
}

function foldChoice(run: TreeRow[]): Choice<TreeRow> {
  const last = run.at(-1) as TreeRow;
  return { value: last, prefix: last.graph, label: describeRun(run), folded: run.map(rowChoice) };
}

function renderLine(item: TreeRow | TreeRow[]): string {
  if (Array.isArray(item)) return `${item[0]?.graph.replace("●", "┊")}${dim(describeRun(item))}`;
  const { commit, kind } = item.node;
  const text = subjectOf(item);
  const styled = kind === "user" ? bold(text) : ["tool", "files", "event"].includes(kind) ? dim(text) : text;
  return `${item.graph}${yellow(shortId(commit))} ${cyan(namesOf(item))}${styled}`;
}

function rowJson(row: TreeRow): unknown {
  const { node, session, branches, tags, active } = row;
  const { commit, parents, kind } = node;
  return { commit, parents, kind, subject: subjectOf(row), session: session.id, branches, tags, active };
}
