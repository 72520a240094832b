import { pick } from "../../app/interaction.ts";
import { openSession } from "../../app/sessions/resume.ts";
import { oneLine, shortId } from "../../core/text.ts";
import type { SearchHit } from "../../store/search/index.ts";
import type { CommandContext } from "../command.ts";
import { formatAge } from "../quantities.ts";
import { checkout } from "../timeline/checkout.ts";
import { forkSession } from "../timeline/fork.ts";
import { renderArrival } from "../timeline/travel.ts";

/** Lets the user go to one of the hits, or fork from it. */
export async function pickHit(context: CommandContext, hits: SearchHit[], title: string): Promise<void> {
  const { app, chat, ui } = context;
  const choices = hits.map((hit) => ({
    value: hit,
    id: shortId(hit.commit),
    label: hit.snippet,
    detail: `${oneLine(hit.name, 24)} · ${hit.kind}, ${formatAge(Date.parse(hit.time))}`,
    highlights: hit.highlights,
  }));
  const picker = { title, choices, keys: [{ key: "f", label: "fork from here" }] };
  const { value: hit, key } = await pick(ui, picker, "Name one: `checkout REV`.");
  if (!hit) return;
  const session = chat.session?.id === hit.session ? chat.session : await openSession(app, ui, hit.session);
  if (key === "f") {
    const { fork } = await forkSession(context, session, { at: hit.commit });
    ui.notice(`Forked as session ${fork.id}.`);
    return;
  }
  if (session !== chat.session) await chat.open(session);
  ui.notice(renderArrival(await checkout({ ...context, session: async () => session }, hit.commit, false)));
}
