import { join } from "node:path";
import { PassThrough, Writable } from "node:stream";
import xterm from "@xterm/headless";
import { expect, onTestFinished, vi } from "vitest";
import type { Prompt } from "../../src/app/chat/chat.ts";
import { dialogsOn } from "../../src/tui/dialogs/index.ts";
import { DialogQueue } from "../../src/tui/dialogs/queue.ts";
import { runChat } from "../../src/tui/index.ts";
import { Screen } from "../../src/tui/terminal/screen.ts";
import { openChat } from "../support/chat.ts";
import type { MockScript } from "../support/mock-model.ts";
import { mockModel } from "../support/mock-model-fixture.ts";
import { scratch } from "../support/scratch.ts";

export const KEYS = {
  enter: "\r",
  esc: "\x1b[27u",
  up: "\x1b[A",
  down: "\x1b[B",
  right: "\x1b[C",
  left: "\x1b[D",
  end: "\x1b[F",
  pageDown: "\x1b[6~",
  ctrlC: "\x03",
  ctrlD: "\x04",
  ctrlO: "\x0f",
};

export const pasted = (text: string) => `\x1b[200~${text}\x1b[201~`;
export const eventually = <T>(check: () => T) => vi.waitFor(check, { timeout: 20_000, interval: 10 });

/** An emulated terminal, with the streams that a program in it would have. */
function terminal(columns = 80, rows = 24) {
  const term = new xterm.Terminal({ cols: columns, rows, scrollback: 10_000, allowProposedApi: true });
  const state = { raw: false, written: "" };
  const input = Object.assign(new PassThrough(), {
    setRawMode(raw: boolean) {
      state.raw = raw;
      return input;
    },
  });
  const sink = new Writable({
    write(chunk, _encoding, done) {
      state.written += chunk;
      term.write(chunk);
      done();
    },
  });
  const output = Object.assign(sink, { columns, rows });
  const text = (from: number) => {
    const { active } = term.buffer;
    const line = (_: unknown, at: number) => active.getLine(from + at)!.translateToString(true);
    return Array.from({ length: active.length - from }, line)
      .join("\n")
      .trimEnd();
  };
  const screen = () => text(term.buffer.active.baseY);
  return {
    state,
    streams: { input, output } as any,
    screen,
    /** With the scrollback. */
    all: () => text(0),
    send: (...keys: string[]) => void input.write(keys.join("")),
    shows: (wanted: string | RegExp) => eventually(() => expect(screen()).toMatch(wanted)),
    lacks: (unwanted: string | RegExp) => eventually(() => expect(screen()).not.toMatch(unwanted)),
    resize(width: number, height: number) {
      term.resize(width, height);
      Object.assign(output, { columns: width, rows: height }).emit("resize");
    },
  };
}

export function dialogsInTerminal(columns?: number, rows?: number) {
  const tty = terminal(columns, rows);
  const queue = new DialogQueue(() => screen.update());
  const screen: Screen = new Screen(
    tty.streams,
    {},
    {
      frame: (width, height) => queue.current?.render(width, height) ?? [],
      onKey: (key) => queue.onKey(key),
    },
  );
  screen.open();
  onTestFinished(() => screen.close());
  return { ...tty, dialogs: dialogsOn(queue, () => {}) };
}

interface Setup extends NonNullable<Parameters<typeof openChat>[0]> {
  columns?: number;
  rows?: number;
  draft?: Prompt;
  /** Runs on the shell's chat, before the terminal's opens. */
  before?(shell: ReturnType<typeof openChat>): unknown;
}

export async function chatInTerminal(script: MockScript, { columns, rows, draft, before, ...setup }: Setup = {}) {
  const mock = await mockModel(script);
  const env = { ...mock.env, COPPICE_HOME: join(scratch(), "coppice"), ...setup.env };
  const shell = openChat({ ...setup, env });
  await before?.(shell);
  const tty = terminal(columns, rows);
  const stopping = new AbortController();
  const { app, chat } = shell;
  const left = runChat(
    { app, chat, ui: chat.ui, frontEnds: {}, signal: stopping.signal } as any,
    { draft },
    tty.streams,
  );
  onTestFinished(async () => {
    stopping.abort();
    await left.catch(() => {});
  });
  await eventually(() => expect(tty.state.raw).toBe(true));
  return {
    ...tty,
    ...{ mock, app, env, left, cwd: shell.cwd, notices: shell.notices },
    submit: (line: string) => tty.send(line, KEYS.enter),
    idle: () => tty.lacks("esc to stop"),
    editorHolds: (text: string) => tty.shows(`─\n ${text}`),
    /** Of the latest session, as it is on disk. */
    saved(kind: string) {
      const { history, head } = app.store.open(app.store.latest(app.workspace)!.id);
      return history.conversation(head).flatMap(({ message }): any => (message.kind === kind ? message : []));
    },
  };
}

export function gate() {
  let open = () => {};
  const until = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { until, open };
}
