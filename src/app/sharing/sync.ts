import { hasCode } from "../../core/errors.ts";
import type { Remote } from "../../remote/address.ts";
import type { Family } from "../../remote/families.ts";
import type { Listing } from "../../remote/layout.ts";
import type { Surroundings } from "../../remote/link.ts";
import { Settled } from "../../remote/settled.ts";
import type { CopyMode } from "../../remote/state.ts";
import type { Outcome } from "../../remote/transfer.ts";
import type { Transport } from "../../remote/transport.ts";
import type { CatalogueEntry } from "../../store/catalogue.ts";
import { wasDeleted } from "../../store/trash.ts";
import type { App } from "../app.ts";
import type { ExchangePlan } from "./exchange.ts";
import { connect, type SharingContext } from "./remotes.ts";

/** Pulls what is new, and pushes the sessions that the remote has, or with `all` every one. */
export async function sync(
  context: SharingContext,
  remote: Remote,
  options: CopyMode & { all: boolean },
): Promise<Outcome[]> {
  const { store } = context.app;
  const transport = connect(context, remote);
  // The catalogue is checked while git is at work.
  const [listing, entries] = await Promise.all([transport.list(), (async () => store.catalogue.entries())()]);
  const settled = new Settled(store, remote);
  const here = new Set(entries.map(({ id }) => id));
  const fresh = [...listing.sessions.keys()].filter((id) => !here.has(id) && !wasDeleted(store, id));
  const shared = entries.filter(({ id }) => options.all || listing.sessions.has(id));
  const doubtful = shared.filter((entry) => options.redact || options.noFiles || !settled.has(entry, listing));
  if (fresh.length + doubtful.length === 0) return [];

  const [{ exchange }, { familiesOf }] = await Promise.all([
    import("./exchange.ts"),
    import("../../remote/families.ts"),
  ]);
  const unsettled = await settle(context, transport, listing, settled, doubtful);
  const ids = [...(options.redact || options.noFiles ? doubtful : unsettled).map(({ id }) => id), ...fresh];
  const place = fresh.length > 0 ? await projectPlaces(context.app, entries) : undefined;
  const plan = { transport, listing, families: familiesOf(store, ids), send: options, place };
  const outcomes = await exchange(context, { ...plan, families: await agreedFamilies(context, plan) });
  const touched = new Set(outcomes.map(({ id }) => id));
  await settle(
    context,
    transport,
    listing,
    settled,
    store.catalogue.entries().filter(({ id }) => touched.has(id)),
  );
  settled.save();
  return outcomes;
}

/** A session that was never exchanged with this remote is left out unless the user agrees; the others go on. */
async function agreedFamilies(context: SharingContext, plan: ExchangePlan): Promise<Family[]> {
  const { confirmFirstPush, neverExchanged } = await import("./exchange.ts");
  const doubtful = neverExchanged(context, plan);
  try {
    await confirmFirstPush(context, { ...plan, families: doubtful });
    return plan.families;
  } catch (error) {
    if (context.signal.aborted || !hasCode(error, "denied", "cancelled")) throw error;
    const { label } = plan.transport.remote;
    for (const [[id] = [""]] of doubtful) {
      const text = `Session ${id} was left out: ${label} has it, but not from here. \`coppice push ${label} -s ${id}\` joins the two.`;
      context.ui.notice(text, "warning");
    }
    return plan.families.filter((family) => !doubtful.includes(family));
  }
}

/** Remembers those that have nothing to exchange, and returns the others. */
async function settle(
  context: SharingContext,
  transport: Transport,
  listing: Listing,
  settled: Settled,
  entries: CatalogueEntry[],
): Promise<CatalogueEntry[]> {
  const [{ Link }, { surroundingsOf }] = await Promise.all([import("../../remote/link.ts"), import("./exchange.ts")]);
  const surroundings = surroundingsOf(context, transport);
  return entries.filter((entry) => {
    try {
      if (!new Link(surroundings, transport.remote, listing, entry.id).isSettled()) return true;
    } catch (error) {
      if (hasCode(error, "damaged", "upgrade")) return true;
      throw error;
    }
    settled.add(entry, listing);
    return false;
  });
}

/** A session goes to a workspace of its project. If there is none yet, it waits for Coppice to be started in one. */
async function projectPlaces(app: App, entries: CatalogueEntry[]): Promise<Surroundings["place"]> {
  const { placementOf } = await import("../sessions/project-identity.ts");
  const here = await placementOf(app);
  return (project) => {
    if (project === here.project) return here;
    if (!project || project.includes("\n")) return { workspace: "" };
    const known = entries.find(({ workspace, marks }) => marks?.includes(project) && app.disk.stat(workspace));
    return { workspace: known?.workspace ?? "", marks: known?.marks ?? [project] };
  };
}
