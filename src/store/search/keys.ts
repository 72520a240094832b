/** Below this, characters make up words. From here on (CJK, symbols), each stands alone. */
const FIRST_SOLITARY = 0x2000;
const SPACE = /\s/;
const REMEMBERED = 1 << 15;
/** A query never has this many. */
const MOST_HELD = 1 << 17;

/** Takes keys that there is no room for, and the share of the text that gave them. */
export type Overflow = (keys: Int32Array, share: number) => void;

const IN_WORD = Uint8Array.from({ length: 0x80 }, (_, code) => Number(/[a-z0-9]/.test(String.fromCharCode(code))));

/**
 * Gathers the keys of folded texts: hashes of every 3, 4 and 6 letters inside a word, of each solitary character,
 * and of each seam where one word ends and the next begins. Whenever a text contains a fragment, with any white space
 * in place of the fragment's, its keys include the fragment's. Three letters alone would rule out almost nothing.
 */
export class Keys {
  readonly #keys = new Int32Array(MOST_HELD + 8);
  #count = 0;
  /** Drops most repeats, at a fraction of the cost of a set. */
  readonly #recent = new Int32Array(REMEMBERED);
  readonly #copy = Buffer.allocUnsafeSlow(1 << 17);

  get count(): number {
    return this.#count;
  }

  addText(text: string, overflow: Overflow): void {
    this.#add(` ${text} `, overflow);
  }

  /** For part of a text, whose first and last words may go on beyond it. */
  addFragment(fragment: string): void {
    this.#add(fragment);
  }

  /** Returns what was gathered, which is valid until more is added, and starts afresh. */
  take(): Int32Array {
    const keys = this.#keys.subarray(0, this.#count);
    this.#count = 0;
    this.#recent.fill(0);
    return keys;
  }

  #add(text: string, overflow?: Overflow): void {
    // Reading a string costs more, since its kind is checked at every character.
    const bytes = text.length * 2 <= this.#copy.length ? this.#copy : Buffer.allocUnsafe(text.length * 2);
    bytes.write(text, "utf16le");
    const codes = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    // The length of the word so far, its last characters, and the hashes of its last three triples.
    let length = 0;
    let last = 0;
    let second = 0;
    let third = 0;
    let triple = 0;
    let triple2 = 0;
    let triple3 = 0;
    /** The hash of the previous word's end; 0 when unknown. */
    let ending = 0;
    for (let at = 0; at < text.length; at++) {
      if (this.#count >= MOST_HELD) overflow?.(this.take(), at / text.length);
      const code = codes.getUint16(2 * at, true);
      if (code < 0x80 ? IN_WORD[code] : code < FIRST_SOLITARY && code !== 0xa0 && code !== 0x1680) {
        const next = join(join(second, last), code);
        if (++length >= 3) this.#note(next);
        if (length === 3 && ending) this.#note(join(~ending, next));
        if (length >= 4) this.#note(join(next, third));
        if (length >= 6) this.#note(join(triple3, next));
        third = second;
        second = last;
        last = code;
        triple3 = triple2;
        triple2 = triple;
        triple = next;
        continue;
      }
      if (length > 0) {
        if (length < 3 && ending) this.#note(join(~ending, triple));
        ending = length < 3 && length === at ? 0 : triple;
        length = last = second = 0;
      }
      if (code >= FIRST_SOLITARY && !SPACE.test(String.fromCharCode(code))) {
        this.#note(code);
        if (ending) this.#note(join(~ending, code));
        ending = code;
      }
    }
  }

  /** No key is 0. Has no branch: whether a key is new cannot be predicted, and this runs three times a letter. */
  #note(hash: number): void {
    const key = (Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> 2) + 1;
    const slot = key & (REMEMBERED - 1);
    this.#keys[this.#count] = key;
    this.#count += (0 - ((this.#recent[slot] as number) ^ key)) >>> 31;
    this.#recent[slot] = key;
  }
}

function join(hash: number, more: number): number {
  return (Math.imul(hash, 0x9e3779b1) + more) | 0;
}
