import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { PROGRAM } from "./cli.ts";
import { scratch } from "./scratch.ts";

const PATIENCE_MS = 30_000;

interface Options {
  columns?: number;
  rows?: number;
  env?: Record<string, string | undefined>;
}

/**
 * Runs the bundled program in a tmux server of its own, for one test. `place` is an `installation()`.
 * When the program ends, the window shows `[exit N]`, and then whether the terminal's settings are as they were.
 */
export function inTerminal(
  place: { cwd: string; env: Record<string, string | undefined> },
  args: string[] = [],
  { columns = 100, rows = 30, env }: Options = {},
) {
  const socket = join(scratch(), "tmux");
  const tmux = (words: string[], input?: string) =>
    execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", socket, ...words], {
      env: { ...place.env, ...env },
      encoding: "utf8",
      input,
    });
  const script = `before=$(stty -g); "$@"; code=$?; [ "$(stty -g)" = "$before" ] && tty=restored || tty=changed
echo "[exit $code] [terminal $tty]"; exec cat`;
  const size = ["-x", String(columns), "-y", String(rows)];
  tmux(["new-session", "-d", ...size, "-c", place.cwd, "sh", "-c", script, "sh", process.execPath, PROGRAM, ...args]);
  const shellPid = tmux(["display", "-p", "#{pane_pid}"]).trim();
  onTestFinished(() => void tmux(["kill-server"]));

  /** The window; with `scrollback`, all that was printed; with `colours`, the styles as escape codes. */
  const capture = ({ scrollback = false, colours = false } = {}) =>
    tmux(["capture-pane", "-p", ...(scrollback ? ["-S", "-"] : []), ...(colours ? ["-e"] : [])]).trimEnd();

  async function until(isSo: (screen: string) => boolean, what: string) {
    for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(25)) {
      const screen = capture();
      if (isSo(screen)) return screen;
      if (Date.now() > deadline) throw new Error(`Waited in vain for ${what}. The window:\n${screen}`);
    }
  }
  const has = (screen: string, text: string | RegExp) =>
    typeof text === "string" ? screen.includes(text) : text.test(screen);

  /** Returns the window once it shows the text. */
  const waitFor = (text: string | RegExp) => until((screen) => has(screen, text), String(text));
  /** By tmux's names: `Enter`, `Escape`, `Down`, `C-c`, `d`. An Escape that a key follows at once reads as Alt. */
  const press = (...keys: string[]) => void tmux(["send-keys", ...keys]);
  const type = (text: string) => void tmux(["send-keys", "-l", "--", text.replace(/;$/, "\\;")]);

  return {
    capture,
    waitFor,
    press,
    type,
    waitUntilGone: (text: string | RegExp) => until((screen) => !has(screen, text), `the end of ${text}`),
    /** Until the chat takes keys and nothing runs. */
    idle: () =>
      until((screen) => /^─+\n(.*\n)+─+\n.*·/m.test(screen) && !screen.includes("esc to stop"), "an idle chat"),
    /** Types a line and presses Enter. */
    submit(line: string) {
      type(line);
      press("Enter");
    },
    paste(text: string) {
      tmux(["load-buffer", "-"], text);
      tmux(["paste-buffer", "-p", "-d"]);
    },
    resize: (width: number, height: number) => void tmux(["resize-window", "-x", String(width), "-y", String(height)]),
    /** A tmux format, such as `#{cursor_flag}`. */
    display: (format: string) => tmux(["display", "-p", format]).trim(),
    /** Of the program. */
    pid: () => Number(execFileSync("pgrep", ["-P", shellPid], { encoding: "utf8" })),
  };
}
