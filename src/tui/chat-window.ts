import { setTimeout as sleep } from "node:timers/promises";
import { Chat, type ChatEvent, type Prompt } from "../app/chat/chat.ts";
import type { CommandContext } from "../commands/command.ts";
import { describeError } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";
import { Composer } from "./composer.ts";
import { dialogsOn } from "./dialogs/index.ts";
import { Pager } from "./dialogs/pager.ts";
import { DialogQueue } from "./dialogs/queue.ts";
import { Driver } from "./driver.ts";
import { Footer } from "./footer.ts";
import type { Key } from "./terminal/keyboard.ts";
import { keyHints } from "./terminal/lines.ts";
import { Screen, type Streams } from "./terminal/screen.ts";
import { bold, cyan, dim, green, yellow } from "./terminal/theme.ts";
import { type Block, type Level, noticeBlock } from "./transcript/block.ts";
import { Conversation } from "./transcript/conversation.ts";
import { Transcript } from "./transcript/transcript.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const SPIN_MS = 100;
const SECOND_PRESS_MS = 2000;
/** For commands that were told to stop. */
const WIND_DOWN_MS = 2000;
const EXPANDED_LINES = 10_000;
const QUEUED_SHOWN = 4;
const HINTS = ["/ commands", "@ files", "! shell", "ctrl+j new line", "ctrl+o expand", "ctrl+d leave"];

/** The chat on a terminal: puts the parts together, lays them out and hands them their keys. */
export class ChatWindow {
  readonly chat: Chat;
  readonly #screen: Screen;
  readonly #transcript: Transcript;
  readonly #conversation: Conversation;
  readonly #composer: Composer;
  readonly #dialogs: DialogQueue;
  readonly #footer: Footer;
  readonly #driver: Driver;
  readonly #leave: () => void;
  #isOpen = false;
  #pager: Pager | undefined;
  #progress: string | undefined;
  #spinner: NodeJS.Timeout | undefined;
  /** Runs for as long as a second Ctrl-C would leave. */
  #leaving: NodeJS.Timeout | undefined;
  /** Since the last thing was typed. A move must not scroll them away unread. */
  #notices: Block[] = [];

  constructor({ app, chat: { options }, frontEnds }: CommandContext, streams: Streams, leave: () => void) {
    const update = (): void => this.#screen.update();
    this.#leave = leave;
    this.#screen = new Screen(streams, app.env, {
      frame: (width, rows) => this.#frame(width, rows),
      printed: (width, count) => this.#transcript.tail(width, count),
      onKey: (key) => this.#onKey(key),
    });
    this.#transcript = new Transcript(this.#screen);
    this.#composer = new Composer(app, this.#screen, (draft) => {
      this.#notices = [];
      this.#driver.submit(draft);
    });
    this.#dialogs = new DialogQueue(update, this.#composer);
    const ui = {
      notice: (text: string, level?: Level) => this.#notice(text, level),
      progress: (text: string | undefined) => {
        this.#progress = text;
        update();
      },
      dialogs: dialogsOn(this.#dialogs, () => this.#driver.stop()),
    };
    const chat = new Chat(app, ui, options);
    this.chat = chat;
    this.#conversation = new Conversation(chat, this.#transcript);
    this.#footer = new Footer(chat, update);
    chat.on((event) => this.#onEvent(event));
    const print = (block: Block): void => this.#transcript.add([block]);
    const changed = (): void => this.#onWorkChanged();
    this.#driver = new Driver({
      chat,
      frontEnds,
      composer: this.#composer,
      conversation: this.#conversation,
      print,
      changed,
    });
  }

  /** Takes keys from here on. What is slow to load or read comes after. */
  open(draft: Prompt | undefined): void {
    this.#composer.offer(draft ? [draft] : []);
    this.#screen.open();
    this.#isOpen = true;
    this.#showPlace();
    this.#footer.refresh();
    setImmediate(() => this.#driver.welcome());
  }

  /** Stops what runs, saves what came, and restores the terminal whatever happens. */
  async close(): Promise<void> {
    try {
      this.#driver.stop();
      this.#dialogs.close();
      await this.chat.close();
      await Promise.race([this.#driver.settle(), sleep(WIND_DOWN_MS, undefined, { ref: false })]);
      await this.#transcript.settle();
    } finally {
      clearInterval(this.#spinner);
      this.#screen.close();
    }
  }

  #showPlace(): void {
    const title = `${bold(green("coppice"))} ${dim(oneLine(this.chat.app.workspace, 200))}`;
    this.#transcript.add([{ tight: true, render: (width) => [title, ...keyHints(HINTS, width)] }]);
    try {
      this.#conversation.showRecent();
    } catch (error) {
      this.#transcript.add([noticeBlock(describeError(error), "error")]);
    }
  }

  #notice(text: string, level?: Level): void {
    const block = noticeBlock(text, level);
    this.#notices.push(block);
    this.#transcript.add([block]);
  }

  #onEvent(event: ChatEvent): void {
    if (event.type === "exit") this.#leave();
    else if (event.type === "moved" && this.#isOpen) {
      this.#pager = undefined;
      this.#conversation.abandon();
      this.#transcript.turnPage();
      this.#showPlace();
      this.#transcript.add(this.#notices);
      if (this.#composer.isEmpty) this.#composer.dropAttachments();
      this.#composer.offer(event.draft ? [event.draft] : []);
    } else this.#conversation.onEvent(event);
    this.#screen.update();
  }

  #onWorkChanged(): void {
    if (this.#driver.isBusy) this.#spinner ??= setInterval(() => this.#spin(), SPIN_MS).unref();
    if (!this.chat.answering) {
      this.#footer.endTurn();
      this.#footer.refresh();
    }
    this.#screen.update();
  }

  #spin(): void {
    if (!this.#dialogs.current) this.#screen.update();
    if (this.#driver.isBusy) return;
    clearInterval(this.#spinner);
    this.#spinner = undefined;
  }

  #onKey(key: Key): void {
    const { name } = key;
    const wasLeaving = this.#leaving !== undefined;
    clearTimeout(this.#leaving);
    this.#leaving = undefined;
    if (this.#pager) this.#pager.onKey(key) || this.#page(undefined);
    else if (name === "ctrl+z" && process.platform !== "win32") this.#suspend();
    else if (name === "ctrl+l") this.#screen.redraw();
    else if (name === "ctrl+o") this.#page(new Pager((width) => this.#transcript.tail(width, EXPANDED_LINES, true)));
    else if (this.#dialogs.onKey(key)) return;
    else if (name === "escape" && !this.#composer.isCompleting) this.#driver.stop();
    else if (name === "ctrl+d" && this.#composer.isEmpty) this.#leave();
    else if (name === "ctrl+c") wasLeaving ? this.#leave() : this.#interrupt();
    else this.#composer.onKey(key);
  }

  #interrupt(): void {
    if (this.#driver.isBusy) this.#driver.stop();
    else this.#composer.clear();
    this.#leaving = setTimeout(() => {
      this.#leaving = undefined;
      this.#screen.update();
    }, SECOND_PRESS_MS).unref();
  }

  #page(pager: Pager | undefined): void {
    this.#pager = pager;
    const note = (): string => (this.#dialogs.isWaiting ? yellow("A question is waiting. ") : "");
    this.#screen.cover(pager && ((width, rows) => pager.render(width, rows, note())));
  }

  /** In raw mode the terminal sends no signal. The call returns when the shell continues the job. */
  #suspend(): void {
    this.#screen.close();
    process.kill(0, "SIGTSTP");
    this.#screen.open();
  }

  #frame(width: number, rows: number): string[] {
    const dialog = this.#dialogs.current;
    const footer = this.#leaving ? [yellow("Press ctrl+c again to leave")] : this.#footer.render(width);
    const showsEditor = !dialog || (dialog.sharesKeys && !this.#composer.isEmpty);
    const bottom = [...(showsEditor ? this.#composer.render(width) : []), ...footer];
    const spinner = SPINNER.charAt(Math.floor(Date.now() / SPIN_MS) % SPINNER.length);
    const queued = this.#queued(width);
    const middle = dialog
      ? [...queued, ...dialog.render(width, rows - bottom.length - queued.length - 1)]
      : [...this.#activity(spinner, width), ...queued];
    return [...this.#conversation.live(width, dialog ? "●" : spinner), "", ...middle, ...bottom];
  }

  #activity(spinner: string, width: number): string[] {
    if (!this.#driver.isBusy && !this.#progress) return [];
    const doing = [this.chat.answering && "Working", ...this.#driver.commands, this.#progress].filter(Boolean);
    const text = this.#dialogs.isWaiting ? "A question opens when you pause" : doing.join(" · ") || "Working";
    return [`${cyan(spinner)} ${oneLine(text, Math.max(10, width - 17))}${dim(" · esc to stop")}`];
  }

  #queued(width: number): string[] {
    const { queued } = this.#driver;
    const lines = queued.slice(0, QUEUED_SHOWN).map(({ text }) => dim(`Queued: ${oneLine(text, width)}`));
    return queued.length > QUEUED_SHOWN ? [...lines, dim(`and ${queued.length - QUEUED_SHOWN} more`)] : lines;
  }
}
