import { type Replayed, replaySession } from "../../app/replay/replay.ts";
import { openSession } from "../../app/sessions/resume.ts";
import { defineCommand } from "../command.ts";
import { dim, red, table, yellow } from "../style.ts";

const all = (result: Replayed | Replayed[]): Replayed[] => [result].flat();

export default defineCommand({
  summary: "Run a session's prompts again, in a throwaway copy of the project",
  details: "Tools run for real, confined to the copy. The result is a new session, which `sdiff` compares.",
  arguments: { original: { describe: "The session; by default the current one", optional: true, rest: "text" } },
  options: { model: { type: "list", short: "m", describe: "The model; repeat it to replay with several at once" } },
  async run(context, { original, model: models }) {
    const { app, chat, ui, signal } = context;
    const chosen = original === undefined ? await context.session() : await openSession(app, ui, original);
    // A place of its own, which a turn under way in the chat does not move.
    const session = app.store.open(chosen.id);
    session.settle();
    const replays = await replaySession(app, ui, session, {
      models,
      signal,
      yes: context.yes || Boolean(chat.options.yes),
    });
    return replays.length === 1 && replays[0] ? replays[0] : replays;
  },
  render(result) {
    const rows = all(result).map(({ id, model = "", outcome, error = "" }) =>
      [yellow(id), model, outcome, red(error)].filter(Boolean),
    );
    return `${table(rows)}\n${dim("`sdiff` compares with the original.")}`;
  },
  failed: (result) => all(result).some(({ outcome }) => outcome === "failed"),
});
