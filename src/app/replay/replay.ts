import { realpathSync } from "node:fs";
import { basename, join } from "node:path";
import { CoppiceError } from "../../core/errors.ts";
import { isKind } from "../../core/message.ts";
import { oneLine } from "../../core/text.ts";
import { isRunning } from "../../store/processes.ts";
import type { Session } from "../../store/session.ts";
import { holdsHome } from "../../workspace/capture/skip.ts";
import { Checkout, copyWorkspace } from "../../workspace/checkout.ts";
import { bringIgnored, ignoredIn } from "../../workspace/ignored-files.ts";
import { type SandboxOptions, sandboxWorks, writeFileStates } from "../../workspace/index.ts";
import { within } from "../../workspace/paths.ts";
import { sweepThrowaways, withThrowaway } from "../../workspace/throwaway.ts";
import type { App } from "../app.ts";
import { Chat } from "../chat/chat.ts";
import { namedModel } from "../chat/models.ts";
import { Permissions } from "../chat/permissions.ts";
import { cancelled, type Interaction } from "../interaction.ts";
import { planReplay, type ReplayPlan } from "./replay-plan.ts";
import { type ReplayOutcome, replayTurns } from "./replay-turns.ts";

const MOST_MODELS = 16;
const UNCONFINED =
  "No sandbox works on this machine, so a replayed command could change your own files; each must be approved in a terminal. On Linux, install bubblewrap.";

export interface Replayed extends ReplayOutcome {
  id: string;
  path: string;
  /** Absent when the original's models were used. */
  model?: string;
}

export interface ReplayOptions {
  /** One replay for each, side by side. With none, one replay with the original's. */
  models: string[];
  yes: boolean;
  signal: AbortSignal;
}

/** Runs a session's prompts again in new sessions. Nothing of the user's workspace or repository is written. */
export async function replaySession(
  app: App,
  ui: Interaction,
  original: Session,
  options: ReplayOptions,
): Promise<Replayed[]> {
  const { yes, signal } = options;
  const { env, workspace } = app;
  await sweepThrowaways(env, isRunning);
  const first = original.history.conversation(original.head).find((entry) => isKind(entry, "user"));
  if (!first)
    throw new CoppiceError("not-found", "This session has no prompt to replay", { hint: "Name another one." });
  if (options.models.length > MOST_MODELS) {
    throw new CoppiceError("limit", `At most ${MOST_MODELS} models replay at once`, { hint: "Run several replays." });
  }
  const models = await Promise.all(options.models.map(async (name) => (await namedModel(app, name)).name));
  if (original.workspace && original.workspace !== workspace) {
    ui.notice(`This session is from ${original.workspace}, and is replayed on a copy of ${workspace}.`, "warning");
  }
  ui.progress("Preparing the replay");
  const plan = await withThrowaway(env, async (folder) =>
    planReplay(app, ui, original, first, await Checkout.of(workspace, join(folder, "reader"), env, signal)),
  );
  const askEveryCommand = (await sandboxWorks()) ? undefined : UNCONFINED;
  if (askEveryCommand) ui.notice(askEveryCommand, "warning");
  // Shared, so that questions come one at a time.
  const permissions = new Permissions(app, ui, { yes, askEveryCommand });
  const lineage = { relation: "replay", session: original.id, commit: original.head } as const;
  const time = app.store.now();
  const statuses: (string | undefined)[] = [];

  const replayWith = (model: string | undefined, at: number): Promise<Replayed> =>
    withThrowaway(env, async (folder) => {
      const { root, sandbox, missing } = await prepare(app, plan, folder, !askEveryCommand, signal);
      if (at === 0 && missing.length > 0) {
        ui.notice(
          `The replay lacks ignored files that are sensitive, large or changed since: ${oneLine(missing.join(", "), 200)}`,
        );
      }
      const name = `${oneLine(original.name(), 60)} (replay${model ? `, ${model}` : ""})`;
      const chat = new Chat(app, labelled(ui, models.length > 1 ? `${model}: ` : "", statuses, at), {
        root,
        model,
        permissions,
        askEveryCommand,
        sandbox,
        newSession: { name, lineage, time },
      });
      const outcome = await replayTurns(chat, plan, folder, signal).finally(() => chat.close());
      if (!chat.session) throw cancelled();
      return { id: chat.session.id, path: chat.session.path, model, ...outcome };
    });
  const settled = await Promise.allSettled((models.length > 0 ? models : [undefined]).map(replayWith));

  const done = settled.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
  const failure = settled.find((result) => result.status === "rejected");
  if (!failure && !signal.aborted) return done;
  if (done.length > 0) ui.notice(`What came is saved as ${done.map(({ id }) => id).join(", ")}.`);
  throw signal.aborted ? cancelled() : failure?.reason;
}

/** The workspace as the original found it, under the same name. */
async function prepare(
  app: App,
  { start }: ReplayPlan,
  folder: string,
  confined: boolean,
  signal: AbortSignal,
): Promise<{ root: string; sandbox: SandboxOptions; missing: string[] }> {
  const { env, workspace } = app;
  const top = join(folder, "work", basename(workspace));
  const checkout = await Checkout.of(workspace, top, env, signal, folder);
  await checkout?.populate(start.commit, start.branch);
  const root = checkout?.root ?? top;
  const sessions = app.saves ? realpathSync(app.home) : app.home;
  const generated = start.copies ? await copyWorkspace(workspace, root, env, sessions, signal) : [];
  if (signal.aborted) throw cancelled();
  writeFileStates(root, start.files);
  // A repository of a whole home folder is not stood in for: the user's programs are in there.
  const [from, to] = checkout && !holdsHome(checkout.original, env) ? [checkout.original, top] : [workspace, root];
  const ignored = checkout ? await ignoredIn(from, env) : generated;
  const { lent, missing } = await bringIgnored({
    from,
    to,
    paths: ignored.filter((path) => within(join(from, path), sessions) === undefined),
    asOf: start.time,
    scratch: confined && process.platform === "linux" ? folder : undefined,
  });
  const sandbox = {
    alias: workspace,
    top: to,
    writable: [top],
    readable: checkout?.links,
    lent,
    unconfined: !confined,
  };
  return { root, sandbox, missing };
}

/** Several replays share the one line of progress. */
function labelled(ui: Interaction, label: string, statuses: (string | undefined)[], at: number): Interaction {
  return {
    notice: (text, level) => ui.notice(label + text, level),
    progress(text) {
      statuses[at] = text && label + text;
      ui.progress(statuses.filter(Boolean).join(" | ") || undefined);
    },
    get dialogs() {
      return ui.dialogs;
    },
  };
}
