import { settingsIn } from "../../agent/context.ts";
import { oneLine, plural } from "../../core/text.ts";
import { unlessDamaged } from "../../store/git/object.ts";
import { defaultModelName } from "../chat/models.ts";
import { DEFAULT_AGENT } from "../config/agents.ts";
import type { SharingContext } from "./remotes.ts";

/** The other side chose the agent and model that these sessions go on with, so any but the user's own are pointed out. */
export async function announceSettings({ app, ui }: SharingContext, ids: string[]): Promise<void> {
  const ownAgent = (await app.config()).agent ?? DEFAULT_AGENT;
  const ownModel = await defaultModelName(app);
  const sessions = new Map<string, string[]>();
  for (const id of ids) {
    const { history, head } = app.store.open(id);
    const { agent, model } = unlessDamaged(() => settingsIn(history.context(head))) ?? {};
    const foreign = [
      agent && agent !== ownAgent && `the agent ${oneLine(agent, 80)} (yours is ${ownAgent})`,
      model &&
        ![ownModel, `openai/${ownModel}`].includes(model) &&
        `the model ${oneLine(model, 80)}${ownModel ? ` (yours is ${ownModel})` : ""}`,
    ];
    const text = foreign.filter(Boolean).join(" and ");
    if (text) sessions.set(text, [...(sessions.get(text) ?? []), id]);
  }
  for (const [text, members] of sessions) {
    const subject = members.length === 1 ? `Session ${members[0]} is` : `${plural(members.length, "session")} are`;
    ui.notice(`${subject} set to ${text}. \`agent\` and \`model\` change that.`, "warning");
  }
}
