/** Only the terminal's own palette is used, so that light and dark themes both work. */
export type Paint = (text: string) => string;

function paint(on: number, off: number): Paint {
  return (text) => text && `\x1b[${on}m${text}\x1b[${off}m`;
}

export const bold: Paint = paint(1, 22);
export const dim: Paint = paint(2, 22);
export const italic: Paint = paint(3, 23);
export const underline: Paint = paint(4, 24);
export const struck: Paint = paint(9, 29);
export const red: Paint = paint(31, 39);
export const green: Paint = paint(32, 39);
export const yellow: Paint = paint(33, 39);
export const blue: Paint = paint(34, 39);
export const magenta: Paint = paint(35, 39);
export const cyan: Paint = paint(36, 39);
export const plain: Paint = (text) => text;
