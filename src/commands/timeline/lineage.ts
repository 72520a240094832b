import { familyOf, nest } from "../../app/sessions/lineage.ts";
import { shortId } from "../../core/text.ts";
import { defineCommand } from "../command.ts";
import { bold, cyan, dim, yellow } from "../style.ts";

export default defineCommand({
  summary: "Show the session's family: forks, clones, replays and subtasks",
  async run(context) {
    const { id } = await context.session();
    return familyOf(context.app.store, id).map(({ item }) => ({ ...item, current: item.id === id }));
  },
  render: (family) =>
    nest(family)
      .map(({ prefix, item: { id, name, lineage, current } }) => {
        const relation = lineage && lineage.relation + (lineage.commit ? ` at ${shortId(lineage.commit)}` : "");
        const title = name === undefined ? dim("(not here)") : current ? bold(name) : name;
        const cells = [yellow(id), title, relation && dim(relation), current && cyan("← this session")];
        return prefix + cells.filter(Boolean).join("  ");
      })
      .join("\n"),
});
