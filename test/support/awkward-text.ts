import fc from "fast-check";

const SCISSORS = "# ------------------------ >8 ------------------------";
const PIECES = [
  ...[
    "\0",
    "\r",
    "\r\n",
    "\n",
    "\n\n",
    " ",
    "\t",
    "\x1b[31m",
    "\x9b",
    "\ud800",
    "\udc00",
    "\u2028",
    "\u202e",
    "\ufeff",
  ],
  ...[
    "\\",
    "\\u{41}",
    "u{",
    "<",
    ">",
    "#",
    "---",
    "日本語",
    "😀",
    `\n${SCISSORS}\n`,
    "\n\nKind: user\n",
    "Model: forged",
  ],
];

/** Strings full of what git, a terminal or a parser of trailers could trip over. */
export const awkwardText = fc
  .array(fc.oneof({ weight: 3, arbitrary: fc.constantFrom(...PIECES) }, fc.string({ unit: "binary", maxLength: 4 })))
  .map((pieces) => pieces.join(""));
