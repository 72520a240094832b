/** Applies a pack's delta. Coppice writes none, but `git gc` and `git clone` do. */
export function applyDelta(base: Buffer, delta: Buffer): Buffer {
  let at = 0;
  const size = (): number => {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = delta.readUInt8(at++);
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
  };
  const sparse = (present: number): number => {
    let value = 0;
    for (let byte = 0; byte < 4; byte++) if (present & (1 << byte)) value += delta.readUInt8(at++) * 256 ** byte;
    return value;
  };

  if (size() !== base.length) throw new Error("delta is for another base");
  const result = Buffer.allocUnsafe(size());
  let filled = 0;
  while (at < delta.length) {
    const instruction = delta.readUInt8(at++);
    if (instruction & 0x80) {
      const start = sparse(instruction & 0x0f);
      filled += base.copy(result, filled, start, start + (sparse((instruction >> 4) & 0x07) || 0x10000));
    } else {
      filled += delta.copy(result, filled, at, at + instruction);
      at += instruction;
    }
  }
  if (filled !== result.length) throw new Error("delta is incomplete");
  return result;
}
