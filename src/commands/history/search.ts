import { parseMoment } from "../../app/history/dates.ts";
import { anyOf, DEFAULT_LIMIT, searchMessages } from "../../app/history/message-search.ts";
import { CoppiceError } from "../../core/errors.ts";
import type { Kind } from "../../core/message.ts";
import { oneLine, shortId } from "../../core/text.ts";
import type { SearchHit, SearchQuery, SearchResult } from "../../store/search/index.ts";
import { defineCommand } from "../command.ts";
import { formatAge } from "../quantities.ts";
import { bold, cyan, dim, red, yellow } from "../style.ts";

const KINDS = Object.keys({
  user: 1,
  assistant: 1,
  tool: 1,
  checkpoint: 1,
  merge: 1,
  event: 1,
  files: 1,
  approval: 1,
  origin: 1,
  session: 1,
} satisfies Record<Kind, 1>) as Kind[];

export default defineCommand({
  summary: "Find text in the messages of this workspace's sessions, newest first",
  details:
    "It looks on every branch, in any letter case. Quotes and operators are text. If no message has the words as a phrase, it shows those that have them all. In the chat, Enter goes to a hit and f forks from it.",
  arguments: { text: { describe: "A word or part of one, a phrase or a path", rest: "text" } },
  options: {
    all: { type: "flag", describe: "In every workspace" },
    regex: { type: "flag", describe: "TEXT is a JavaScript regular expression" },
    kind: { type: "list", describe: "Only messages of this kind, such as user, assistant or tool" },
    model: { type: "string", short: "m", describe: "Only replies of a model with this in its name" },
    since: { type: "string", describe: "From this date or age, such as 2026-03-14 or 7d" },
    until: { type: "string", describe: "Up to and including this date" },
    limit: { type: "number", short: "n", describe: `The most hits to show: ${DEFAULT_LIMIT} by default, 0 for all` },
  },
  async run(context, { text, all, regex, kind, model, since, until, limit }) {
    const { app, ui, reference } = context;
    const moment = (typed: string | undefined, edge: "start" | "end"): number | undefined =>
      typed === undefined ? undefined : parseMoment(typed, edge, app.store.now());
    const query: SearchQuery = {
      text,
      regex,
      model,
      kinds: kind.flatMap((list) => list.split(",")).map(parseKind),
      since: moment(since, "start"),
      until: moment(until, "end"),
      limit: limit === 0 ? Infinity : limit,
      workspace: all || reference !== undefined ? undefined : app.workspace,
      session: reference === undefined ? undefined : app.store.find(reference),
    };
    const result = await searchMessages(context, query);
    const notes = notesOn(result, query);
    if (context.surface !== "chat" || !ui.dialogs.pick || result.hits.length === 0) {
      for (const note of notes) ui.notice(note);
      return result.hits;
    }
    ui.progress(undefined);
    const title = [`Search for ${oneLine(text, 60)}`, ...notes].join(" · ");
    await (await import("./hit-picker.ts")).pickHit(context, result.hits, title);
    return undefined;
  },
  render: (hits = [], { all }) =>
    hits
      .map((hit, at) => {
        const where = all ? `  ${dim(oneLine(hit.workspace, 200))}` : "";
        const heading = `${at > 0 ? "\n" : ""}${cyan(hit.session)}  ${bold(hit.name)}${where}\n`;
        const about = dim(`${hit.kind}, ${formatAge(Date.parse(hit.time))}`);
        return `${hit.session === hits[at - 1]?.session ? "" : heading}  ${yellow(shortId(hit.commit))}  ${about}  ${highlighted(hit)}`;
      })
      .join("\n"),
});

function notesOn({ hits, more, scattered }: SearchResult, { workspace }: SearchQuery): string[] {
  if (hits.length === 0)
    return [workspace ? "Nothing found in this workspace; --all looks in every one." : "Nothing found."];
  return [
    scattered && "No message has that phrase; these have all its words.",
    more && `There are more hits than the newest ${hits.length}; --limit 0 shows all.`,
  ].filter((note) => note !== false);
}

function parseKind(typed: string): Kind {
  const kind = KINDS.find((known) => known === typed.trim().toLowerCase());
  if (kind) return kind;
  throw new CoppiceError("usage", `There is no kind ${JSON.stringify(typed)}`, { hint: `Use ${KINDS.join(", ")}.` });
}

function highlighted({ snippet, highlights }: SearchHit): string {
  if (highlights.length === 0) return snippet;
  return snippet.replace(anyOf(highlights), (found) => bold(red(found)));
}
