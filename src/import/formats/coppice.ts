import type { Format } from "../format.ts";

/** Coppice's own JSON export. It is written back commit by commit, so it needs no conversation in between. */
export const coppice: Format = {
  recognises: (head) => head.some((record) => record.format === "coppice-session"),

  async *read(records, _input, skipped) {
    const { checkedExport } = await import("./coppice-schema.ts");
    for await (const record of records) yield checkedExport(record, skipped);
  },
};
