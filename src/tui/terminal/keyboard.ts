import { parseKey, StdinBuffer } from "./toolkit.ts";

const PASTE_START = "\x1b[200~";
const PASTE_END = "\x1b[201~";

export interface Key {
  /** As the terminal sent it. */
  data: string;
  /** `enter`, `ctrl+c`, `pageDown`, or the character that was typed. */
  name: string;
  /** Whether it adds text: a character or a paste. */
  isText: boolean;
  pasted?: string;
}

/** Home and End as tmux and screen send them, in the spelling that the toolkit knows. */
const RESPELT = new Map([
  ["\x1b[1~", "\x1b[H"],
  ["\x1b[4~", "\x1b[F"],
]);

export function keyOf(sent: string): Key {
  const data = RESPELT.get(sent) ?? sent;
  const isText = !/[\0-\x1f\x7f-\x9f]/.test(data);
  return { data, isText, name: isText ? data : (parseKey(data) ?? "") };
}

export function pasteOf(text: string): Key {
  return { data: PASTE_START + text + PASTE_END, name: "paste", isText: true, pasted: text };
}

export function isCancel({ name }: Key): boolean {
  return name === "escape" || name === "ctrl+c";
}

/** Reads keys in raw mode until the returned function is called. */
export function readKeys(input: NodeJS.ReadStream, onKey: (key: Key) => void): () => void {
  const buffer = new StdinBuffer();
  buffer.on("data", (data) => data && onKey(keyOf(data)));
  buffer.on("paste", (text) => onKey(pasteOf(text)));
  const onData = (chunk: string): void => buffer.process(chunk);
  input.setRawMode(true).setEncoding("utf8").on("data", onData).resume();
  return () => {
    buffer.destroy();
    input.off("data", onData).pause().setRawMode(false);
  };
}
