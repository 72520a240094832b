import { setTimeout as sleep } from "node:timers/promises";
import type { Environment } from "../app/app.ts";
import type { Dialogs } from "../app/interaction.ts";
import { dialogsOn } from "./dialogs/index.ts";
import { DialogQueue } from "./dialogs/queue.ts";
import { Screen } from "./terminal/screen.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** Long enough to read, and drop, what was typed before there was a question. */
const DRAIN_MS = 50;

let lastDialog: Promise<unknown> = Promise.resolve();

/** For one-shot commands: drawn on stderr, and holding the terminal only while a question is open. */
export function shellDialogs(env: Environment): Dialogs {
  const ask = <T>(question: (dialogs: Dialogs) => Promise<T>): Promise<T> => {
    const answer = lastDialog.then(() => onScreen(env, question));
    lastDialog = answer.catch(() => {});
    return answer;
  };
  return {
    confirm: (question, detail) => ask((dialogs) => dialogs.confirm(question, detail)),
    pick: (picker) => ask((dialogs) => dialogs.pick(picker)),
    input: (question, options) => ask((dialogs) => dialogs.input(question, options)),
    permit: (request, signal) => ask((dialogs) => dialogs.permit(request, signal)),
  };
}

async function onScreen<T>(env: Environment, question: (dialogs: Dialogs) => Promise<T>): Promise<T> {
  const queue = new DialogQueue(() => screen.update());
  const screen: Screen = new Screen({ input: process.stdin, output: process.stderr }, env, {
    frame: (width, rows) => queue.current?.render(width, rows - 1) ?? [],
    onKey: (key) => queue.onKey(key),
  });
  let signalled = false;
  const onSignal = (): void => {
    signalled = true;
    queue.close();
  };
  for (const signal of SIGNALS) process.on(signal, onSignal);
  screen.open();
  try {
    await sleep(DRAIN_MS);
    // In raw mode the terminal sends no signal, so the turn is stopped as Ctrl-C would have stopped it.
    return await question(dialogsOn(queue, () => signalled || process.emit("SIGINT")));
  } finally {
    for (const signal of SIGNALS) process.off(signal, onSignal);
    queue.close();
    screen.close();
  }
}
