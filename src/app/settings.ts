import type { Settings } from "../core/message.ts";
import type { Chat } from "./chat.ts";

/** Changes the model or agent for future turns. A turn under way goes on as it began, and the change follows it. */
export function changeSettings(chat: Chat, settings: Settings, text: string): void {
  chat.chosen = { ...chat.chosen, ...settings };
  const { model, agent } = chat.settings;
  const record = (): void => chat.session && chat.record({ kind: "event", event: "settings", text, model, agent });
  if (!chat.running) record();
  // The next turn records the settings anyway, so a failure here loses nothing.
  else chat.run(async () => record()).catch(() => {});
}
