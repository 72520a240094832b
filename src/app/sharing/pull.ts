import type { Remote } from "../../remote/address.ts";
import { Browser } from "../../remote/browse.ts";
import { familiesOf } from "../../remote/families.ts";
import type { Outcome } from "../../remote/transfer.ts";
import { pickOne } from "../interaction.ts";
import { placementOf } from "../sessions/project-identity.ts";
import { exchange, orThrow } from "./exchange.ts";
import { connect, type SharingContext } from "./remotes.ts";

/** Brings a session and its subagents' into this workspace, as the one to continue. Its own outcome is the first. */
export async function pull(context: SharingContext, remote: Remote, reference?: string): Promise<Outcome[]> {
  const { app } = context;
  const { store } = app;
  const transport = connect(context, remote);
  const listing = await transport.list();
  const browser = new Browser(store, transport, listing);
  const id = reference === undefined ? await choose(context, remote, browser) : await browser.find(reference);
  const family = await browser.family(id);
  // The remote cannot make one of our sessions a subagent of this one, and so a shared one.
  const [own] = familiesOf(store, [id]);
  for (const member of family.keys()) if (store.has(member) && !own?.has(member)) family.delete(member);
  const here = await placementOf(app);
  const outcomes = orThrow(await exchange(context, { transport, listing, families: [family], place: () => here }));
  for (const { id: member } of outcomes) {
    if (store.open(member).workspace !== app.workspace) store.place(member, { ...here, background: member !== id });
  }
  store.open(id).markUsed();
  return outcomes.sort((a, b) => Number(b.id === id) - Number(a.id === id));
}

async function choose({ app, ui }: SharingContext, remote: Remote, browser: Browser): Promise<string> {
  const sessions = await browser.sessions();
  const isBundle = app.disk.stat(remote.url)?.isDirectory() === false;
  if (isBundle && sessions.length === 1 && sessions[0]) return sessions[0].id;
  const choices = sessions.map(({ id, name }) => ({
    value: id,
    id,
    label: name || "(no name)",
    detail: app.store.has(id) ? "already here" : undefined,
  }));
  const picker = { title: `Sessions on ${remote.label}`, choices, empty: `There are no sessions on ${remote.label}` };
  return pickOne(ui, picker, `Name one: \`coppice pull ${remote.label} ID\`.`);
}
