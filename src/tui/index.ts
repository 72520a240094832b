import type { Prompt } from "../app/chat/chat.ts";
import { cancelled } from "../app/interaction.ts";
import type { CommandContext } from "../commands/command.ts";
import { ChatWindow } from "./chat-window.ts";
import type { Streams } from "./terminal/screen.ts";

/** Runs the chat until the user leaves, the terminal goes away or a signal comes. */
export async function runChat(
  context: CommandContext,
  { draft }: { draft?: Prompt } = {},
  streams: Streams = { input: process.stdin, output: process.stdout },
): Promise<void> {
  const { app, signal, ui } = context;
  let leave = (): void => {};
  const left = new Promise<void>((resolve) => {
    leave = resolve;
  });
  signal.addEventListener("abort", leave);
  streams.input.on("end", leave).on("error", leave);

  const window = new ChatWindow(context, streams, leave);
  const { chat } = window;
  await chat.open(context.chat.session);
  chat.chosen = { ...context.chat.chosen };
  try {
    ui.progress(undefined);
    window.open(draft);
    if (!signal.aborted) await left;
  } finally {
    // However the user left, what was started from the chat, such as its web server, ends with it.
    chat.emit({ type: "exit" });
    await window.close();
  }
  if (chat.session && app.saves) ui.notice(`\nTo go on with this session: coppice -s ${chat.session.id}`);
  if (signal.aborted) throw cancelled();
}
