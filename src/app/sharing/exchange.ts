import { CoppiceError, hasCode } from "../../core/errors.ts";
import { oneLine, plural } from "../../core/text.ts";
import type { Family } from "../../remote/families.ts";
import type { Received } from "../../remote/incoming.ts";
import type { Listing } from "../../remote/layout.ts";
import { Link, type Surroundings } from "../../remote/link.ts";
import { describeSessions } from "../../remote/preview.ts";
import { Mask } from "../../remote/secrets/mask.ts";
import type { Scanner } from "../../remote/secrets/scanner.ts";
import type { CopyMode } from "../../remote/state.ts";
import { type Outcome, Transfer } from "../../remote/transfer.ts";
import type { Transport } from "../../remote/transport.ts";
import { FORK_MARK } from "../../store/ref-names.ts";
import type { Session } from "../../store/session.ts";
import type { Placement } from "../../store/store.ts";
import { confirm, type Interaction } from "../interaction.ts";
import type { SharingContext } from "./remotes.ts";

export interface ExchangePlan {
  transport: Transport;
  listing: Listing;
  families: Family[];
  /** Absent for a pull. */
  send?: CopyMode;
  place?: Surroundings["place"];
}

export function surroundingsOf(
  { app }: SharingContext,
  transport: Transport,
  place?: Surroundings["place"],
): Surroundings {
  let scanner: Promise<Scanner> | undefined;
  return {
    store: app.store,
    // The other mark is of this machine's file system.
    projectOf: ({ repository }) =>
      repository.config
        .read()
        ["coppice.marks"]?.split("\n")
        .find((mark) => !mark.startsWith("inode ")),
    scanner: () =>
      (scanner ??= import("./secrets.ts").then(({ scannerFor }) => scannerFor(app, [transport.remote.url]))),
    place: place ?? ((): Placement => ({ workspace: app.workspace })),
  };
}

export function transferFor(context: SharingContext, plan: ExchangePlan, changed = new Set<string>()): Transfer {
  const { ui, signal } = context;
  const { transport, listing, send } = plan;
  const surroundings = surroundingsOf(context, transport, plan.place);
  let agreed: Promise<void> | undefined;
  // A new subagent of a session that is shared already goes without a question.
  const families = plan.families.filter(([[id] = [""]]) => !listing.sessions.has(id));
  const beforeSending =
    send && ((): Promise<void> => (agreed ??= confirmFirstPush(context, { ...plan, families }, surroundings)));
  const progress = (text: string): void => ui.progress(text);
  const warn = (text: string): void => ui.notice(text, "warning");
  const onReceived = (id: string, received: Received): void => {
    if (received.changed) changed.add(id);
    announce(ui, id, received);
  };
  return new Transfer(
    { ...surroundings, transport, signal, progress, warn, onReceived, mode: send, beforeSending },
    listing,
  );
}

/** Runs a transfer, and shows the chat what came of it. */
export async function exchange(context: SharingContext, plan: ExchangePlan): Promise<Outcome[]> {
  const { chat } = context;
  const changed = new Set<string>();
  try {
    return await transferFor(context, plan, changed).exchange(plan.families);
  } finally {
    if (chat.session && changed.has(chat.session.id) && !chat.running) await chat.move((session) => session.settle());
    // A subagent's session is not the user's to continue.
    const pulled = plan.families.flatMap((family) =>
      [...family.keys()].filter((id) => changed.has(id) && !family.get(id)),
    );
    if (pulled.length > 0) await (await import("./pulled-settings.ts")).announceSettings(context, pulled);
  }
}

/** Said at once, since it holds even if the push that follows fails. */
function announce(ui: Interaction, id: string, { renamed, newBranches, switchedTo }: Received): void {
  const say = (text: string, level?: "warning"): void => ui.notice(`Session ${id}: ${text}`, level);
  for (const { from, to, diverged } of renamed) {
    const joining = `Yours is now the branch ${to}, theirs is ${from}; /merge ${from} joins them.`;
    if (diverged) say(`both sides went on. ${joining}`, "warning");
    else say(`your branch ${from} is now ${to}, since the remote's ${from} cannot be moved there.`);
  }
  const others = newBranches.filter((name) => name !== switchedTo && !name.startsWith(FORK_MARK));
  if (others[0])
    say(
      `the other side has also written on ${oneLine(others.join(", "), 200)}; /merge ${others[0]} joins that to yours.`,
    );
  if (switchedTo) say(`now on the branch ${switchedTo}, as the other side is.`);
}

/** For a transfer of one family, whose failure is the command's. */
export function orThrow(outcomes: Outcome[]): Outcome[] {
  const { id, error } = outcomes.find((outcome) => outcome.error) ?? {};
  if (error) throw new CoppiceError(error.code, `Session ${id}: ${error.message}`, { hint: error.hint, cause: error });
  return outcomes;
}

/**
 * The families that the remote has from someone else, and of which it lacks something of ours. That it knows an id is
 * no consent to send: a shared fork tells its parent's, and a bundle's holder may have gone on in private.
 */
export function neverExchanged(context: SharingContext, plan: ExchangePlan): Family[] {
  const { transport, listing, families } = plan;
  const surroundings = surroundingsOf(context, transport);
  return families.filter(([[id] = [""]]) => {
    if (!listing.sessions.has(id)) return false;
    try {
      const link = new Link(surroundings, transport.remote, listing, id);
      const theirs = new Set(link.listed.values());
      return !link.ledger && [...link.ours().values()].some((tip) => !theirs.has(tip));
    } catch (error) {
      // The transfer reports it.
      if (hasCode(error, "damaged", "upgrade")) return false;
      throw error;
    }
  });
}

/** Shows what of these families will leave, and asks. */
export async function confirmFirstPush(
  context: SharingContext,
  { transport, families, send }: ExchangePlan,
  surroundings: Surroundings = surroundingsOf(context, transport),
): Promise<void> {
  const { app, ui, yes } = context;
  const ids = families.flatMap((family) => [...family.keys()]);
  if (ids.length === 0) return;
  const readable = app.store.catalogue.entries().filter(({ id, problem }) => !problem && ids.includes(id));
  const sessions = function* (): Generator<Session> {
    for (const { id } of readable) yield app.store.open(id);
  };
  const detail = describeSessions(sessions(), send);
  const findings = await (await surroundings.scanner()).scan([{ data: Buffer.from(detail) }]);
  const question = `Send ${plural(ids.length, "session")} to ${transport.remote.address}?`;
  await confirm(ui, yes, question, new Mask(findings.map(({ value }) => value)).text(detail));
}
