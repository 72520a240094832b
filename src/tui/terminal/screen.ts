import type { Environment } from "../../app/app.ts";
import { UNPRINTABLE } from "../../core/text.ts";
import { type Key, readKeys } from "./keyboard.ts";
import { CURSOR, clip } from "./lines.ts";
import { visibleWidth } from "./toolkit.ts";

/** Bracketed paste, and the two ways in which terminals tell Shift-Enter from Enter. */
const MODES_ON = "\x1b[?2004h\x1b[>5u\x1b[>4;1m";
const MODES_OFF = "\x1b[?2004l\x1b[<u\x1b[>4;0m\x1b[?25h";
/** A frame is shown at once, and without wrapping: a character wider than we think cannot shift the lines below. */
const BEGIN_FRAME = "\x1b[?2026h\x1b[?25l\x1b[?7l";
const END_FRAME = "\x1b[?7h\x1b[?2026l";
/** From the second column: tmux copies a window that is erased from its corner into the scrollback. */
const ERASE_BELOW = "\x1b[2G\x1b[J\r";
const STYLE = /(\x1b\[[\d;]*m)/;
const FRAME_MS = 16;
/** More than any window is high. */
const REMEMBERED_LINES = 500;

export interface Streams {
  input: NodeJS.ReadStream;
  output: NodeJS.WriteStream;
}

export interface View {
  /** The lines that may still change. Only the last that fit are drawn. */
  frame(width: number, rows: number): string[];
  /** The last `count` printed lines, laid out anew. */
  printed?(width: number, count: number): string[];
  onKey(key: Key): void;
}

/**
 * Printed lines are written once and scroll away with the terminal's own scrollback. Below them is the frame, of which
 * only changed lines are redrawn. Whatever a view hands in, styles are the only escape codes that get through.
 */
export class Screen {
  readonly #streams: Streams;
  readonly #view: View;
  readonly #colour: boolean;
  #stopKeys: (() => void) | undefined;
  #timer: NodeJS.Timeout | undefined;
  #nextDraw = 0;
  #unprinted: string[] = [];
  #printed: string[] = [];
  #frame: string[] = [];
  /** Within the frame. */
  #cursor = { row: 0, column: 0 };
  /** What goes out before the next frame. */
  #prelude = "";
  #cover: View["frame"] | undefined;
  #resizedUnderCover = false;

  constructor(streams: Streams, env: Environment, view: View) {
    this.#streams = streams;
    this.#view = view;
    this.#colour = !env.NO_COLOR && env.TERM !== "dumb";
  }

  get columns(): number {
    return this.#streams.output.columns || 80;
  }

  get rows(): number {
    return this.#streams.output.rows || 24;
  }

  open(): void {
    this.#stopKeys = readKeys(this.#streams.input, (key) => {
      this.#view.onKey(key);
      this.update();
    });
    this.#streams.output.on("resize", this.#onResize);
    // Also runs after an uncaught error, before that is reported.
    process.on("exit", this.#restore);
    this.#prelude += MODES_ON;
    this.#draw();
  }

  /** Leaves what was printed, and the terminal as it was found. */
  close(): void {
    if (!this.#stopKeys) return;
    this.cover(undefined);
    this.#paint([]);
    this.#restore();
  }

  /** Draws soon. Slow frames come less often, so that keys are always read. */
  update(): void {
    if (this.#stopKeys) this.#timer ??= setTimeout(() => this.#draw(), Math.max(0, this.#nextDraw - performance.now()));
  }

  print(lines: string[]): void {
    for (const line of lines) this.#unprinted.push(line);
    this.update();
  }

  /** Takes back the last printed lines, as far as they are still in the window. */
  unprint(count: number): void {
    const written = count - this.#unprinted.length;
    this.#unprinted.length = Math.max(0, -written);
    if (written > 0) this.#backUp(this.#printed.splice(-written).length + this.#cursor.row);
    this.update();
  }

  /** Moves all that is printed into the scrollback, and goes on at the top of the window. */
  turnPage(): void {
    this.cover(undefined);
    this.#paint([]);
    this.#prelude += `${"\n".repeat(this.rows - 1)}\x1b[H`;
    this.#printed = [];
    this.update();
  }

  /** Shows `frame` on the alternate screen, until called without one. Printing waits meanwhile. */
  cover(frame: View["frame"] | undefined): void {
    if (!frame !== !this.#cover) this.#streams.output.write(frame ? "\x1b[?1049h" : "\x1b[?1049l");
    this.#cover = frame;
    if (!frame && this.#resizedUnderCover) this.redraw();
    this.update();
  }

  /** Lays out what is in the window anew. The terminal has rewrapped the old lines to its present width. */
  redraw(): void {
    this.#resizedUnderCover = this.#cover !== undefined;
    if (this.#cover) return;
    const { columns, rows } = this;
    const above = [...this.#printed.slice(-rows), ...this.#frame.slice(0, this.#cursor.row)];
    const height = above.reduce((sum, line) => sum + Math.max(1, Math.ceil(visibleWidth(line) / columns)), 0);
    this.#backUp(height + Math.floor(this.#cursor.column / columns));
    const room = Math.max(0, rows - this.#view.frame(columns, rows).length);
    this.#unprinted = this.#view.printed?.(columns, room + this.#unprinted.length) ?? [];
    this.#printed = [];
    this.update();
  }

  readonly #onResize = (): void => {
    this.redraw();
    this.#draw();
  };

  readonly #restore = (): void => {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    process.off("exit", this.#restore);
    const below = "\r\n".repeat(this.#frame.length - this.#cursor.row);
    this.#streams.output.off("resize", this.#onResize).write((this.#cover ? "\x1b[?1049l" : "") + below + MODES_OFF);
    this.#stopKeys?.();
    this.#stopKeys = undefined;
  };

  #backUp(rows: number): void {
    this.#prelude += up(rows);
    this.#frame = [];
    this.#cursor = { row: 0, column: 0 };
  }

  #draw(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const started = performance.now();
    const { columns, rows } = this;
    if (this.#cover) {
      const lines = this.#cover(columns, rows).map((line) => this.#encode(line));
      this.#streams.output.write(`${BEGIN_FRAME}\x1b[H${lines.slice(-rows).join("\r\n")}${END_FRAME}`);
    } else this.#paint(this.#view.frame(columns, rows).slice(-rows));
    const now = performance.now();
    this.#nextDraw = now + Math.max(FRAME_MS, now - started);
  }

  #paint(marked: string[]): void {
    const frame = marked.map((line) => line.replace(CURSOR, "").trimEnd());
    const printed = this.#unprinted;
    const old = printed.length > 0 ? [] : this.#frame;
    let out = `${BEGIN_FRAME}${this.#prelude}${up(this.#cursor.row)}\r`;
    for (const line of printed) out += `${this.#encode(line)}\r\n`;
    const lines = frame.length > 0 ? frame : [""];
    const last = lines.length - 1;
    const rows = lines.map((line, at) => (line === old[at] ? "" : this.#encode(line)));
    if (old.length !== lines.length) rows[last] = ERASE_BELOW + this.#encode(lines[last] ?? "");
    out += rows.join("\r\n");

    const row = marked.findLastIndex((line) => line.includes(CURSOR));
    const column = Math.min(visibleWidth(marked[row]?.split(CURSOR)[0] ?? ""), this.columns - 1);
    this.#cursor = { row: row < 0 ? last : row, column };
    out += `${up(last - this.#cursor.row)}\x1b[${column + 1}G${row < 0 ? "" : "\x1b[?25h"}${END_FRAME}`;
    this.#streams.output.write(out);
    if (printed.length > 0) this.#printed = this.#printed.concat(printed).slice(-REMEMBERED_LINES);
    this.#unprinted = [];
    this.#frame = frame;
    this.#prelude = "";
  }

  #encode(line: string): string {
    const parts = clip(line, this.columns)
      .split(STYLE)
      .map((part, at) => {
        if (at % 2 === 1) return this.#colour ? part : "";
        return part.replace(UNPRINTABLE, "\ufffd").replace(/[\t\n]/g, " ");
      });
    return `\x1b[2K${parts.join("")}${this.#colour && parts.length > 1 ? "\x1b[0m" : ""}`;
  }
}

function up(rows: number): string {
  return rows > 0 ? `\x1b[${rows}A` : "";
}
