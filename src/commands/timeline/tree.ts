import { type Choice, pickOne } from "../../app/interaction.ts";
import { familyOf } from "../../app/lineage.ts";
import { openSession } from "../../app/resume.ts";
import { describeEntry, describeRun, foldRuns, type TreeRow, treeOf } from "../../app/tree.ts";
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
    const all = treeOf(session, family ? relativesOf(context, session) : []);
    const rows = search ? matching(all, search) : all;
    if (surface !== "chat" || !ui.dialogs.pick) return rows.map((row) => ({ row, toJSON: () => rowJson(row) }));

    const shown = unfold || search ? rows : foldRuns(rows);
    const choices = shown.map((item) => (Array.isArray(item) ? foldChoice(item) : rowChoice(item)));
    const picked = await pickOne(
      ui,
      {
        title: "Move to",
        choices,
        selected: Math.max(
          0,
          shown.findIndex((item) => !Array.isArray(item) && item.active),
        ),
        filter: async (query) => (query ? matching(all, query).map(rowChoice) : choices),
        empty: "No commit contains those words",
      },
      "Name one: `checkout REV`.",
    );
    const owner = picked.session.id;
    if (owner !== session.id) await chat.open(await openSession(app, ui, owner));
    return checkout({ ...context, session: async () => chat.requireSession() }, picked.entry.commit, files);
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

/** Searches whole messages, not only what a row shows of them. */
function matching(rows: TreeRow[], query: string): TreeRow[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return rows.filter((row) => {
    const { commit, message } = row.entry;
    const calls =
      message.kind === "assistant" ? message.toolCalls?.map((call) => `${call.name} ${call.arguments}`) : [];
    const tool = message.kind === "tool" ? message.tool : "";
    const text = `${message.kind} ${tool} ${namesOf(row)} ${message.text} ${calls ?? ""}`.toLowerCase();
    return words.every((word) => text.includes(word) || (word.length >= 4 && commit.startsWith(word)));
  });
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
    return namesOf(this.value) + describeEntry(this.value.entry, WIDTH);
  }

  get detail(): string {
    return shortId(this.value.entry.commit);
  }
}

function rowChoice(row: TreeRow): Choice<TreeRow> {
  return new RowChoice(row);
}

function foldChoice(run: TreeRow[]): Choice<TreeRow> {
  const last = run.at(-1) as TreeRow;
  return { value: last, prefix: last.graph, label: describeRun(run), folded: run.map(rowChoice) };
}

function renderLine(item: TreeRow | TreeRow[]): string {
  if (Array.isArray(item)) return `${item[0]?.graph.replace("●", "┊")}${dim(describeRun(item))}`;
  const { commit, message } = item.entry;
  const text = describeEntry(item.entry, WIDTH);
  const styled =
    message.kind === "user" ? bold(text) : ["tool", "files", "event"].includes(message.kind) ? dim(text) : text;
  return `${item.graph}${yellow(shortId(commit))} ${cyan(namesOf(item))}${styled}`;
}

function rowJson({ entry, session, branches, tags, active }: TreeRow): unknown {
  const { commit, parents, message } = entry;
  const subject = describeEntry(entry, WIDTH);
  return { commit, parents, kind: message.kind, subject, session: session.id, branches, tags, active };
}
